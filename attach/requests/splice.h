/* Realm's profiling responses, with our tables among its measurements. */
#ifndef ATTACH_REQUESTS_SPLICE_H
#define ATTACH_REQUESTS_SPLICE_H

#include "attach/operations/request.h"
#include "base/buffer.h"

#define RSCI_MOST_TABLES 8

/* Which of our measurements a request asks for, by number or by stand-in. They ascend. */
struct rsci_wishes {
    uint32_t numbers[RSCI_MOST_TABLES];
    uint32_t count;
};

struct rsci_wishes rsci_wishes_of(const struct rsci_realm_request *request);

/* Forms the response as Realm would from its ProfilingMeasurementCollection, and adds the tables of
 * `ours`, a stopwatch's reading. False if there is nothing to add, or no memory. */
bool rsci_splice(const void *collection, const struct rsci_realm_request *request,
                 struct rsc_bytes ours, struct rsci_buffer *response);

/* Why that cannot be done on this Realm, or NULL. */
const char *rsci_splice_check(void);

#endif
