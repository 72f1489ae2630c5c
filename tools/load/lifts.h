/* How far a node's job time is moved up, at each time. See Note [Lifts]. */
#ifndef TOOLS_LOAD_LIFTS_H
#define TOOLS_LOAD_LIFTS_H

#include "tools/load/memory.h"

/* A lifted clock loses 1 ns in 2^this, until it has caught up. */
#define RSCI_LIFT_FADE_BITS 5

/* Moves the time `from` to `to`, and those after it by ever less. */
struct rsci_lift {
    int64_t from;
    int64_t to;
};

/* All zero moves nothing. */
struct rsci_lifts {
    struct rsci_buffer items; /* by time, each above the one before */
};

/* Here and below, times are within RSCI_FARTHEST_NS, and their order never changes. */
int64_t rsci_lift_apply(struct rsci_lift lift, int64_t time);

void rsci_lifts_fini(struct rsci_lifts *lifts);
/* False if it changes nothing, or there is no room. Cheapest in order of time. */
bool rsci_lifts_add(struct rsci_lifts *lifts, struct rsci_lift lift,
                    struct rsci_allowance *allowance);
int64_t rsci_lifts_apply(const struct rsci_lifts *lifts, int64_t time);

#endif
