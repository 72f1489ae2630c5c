/* How the nodes of a scenario keep in step. */
#ifndef TEST_PROGRAMS_SCENARIO_MAIL_H
#define TEST_PROGRAMS_SCENARIO_MAIL_H

#include "test/programs/scenario/scenario.h"

/* Small values, in order for each pair of nodes. Fetching blocks. */
void post(uint32_t node, struct rsc_bytes value);
void fetch(uint32_t node, void *value, size_t size);
#define FETCH(node, object) fetch(node, &(object), sizeof(object))

/* Every node calls these. SHARE gives all of them the root's value. */
void share(uint32_t root, void *value, size_t size);
#define SHARE(root, object) share(root, &(object), sizeof(object))
void meet(void);

/* Files in the job's directory, for when the network is jammed or the other side is the test. */
void raise_flag(const char *name);
bool flag_is_up(const char *name);
void await_flag(const char *name);

/* Between two looks at something that sends no word when it changes. */
void nap(void);

#endif
