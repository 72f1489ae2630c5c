/* Carries a directive down a tree of nodes, and their replies back up. See Note [Canvassing]. */
#ifndef PROFILING_LIVE_COURIER_H
#define PROFILING_LIVE_COURIER_H

#include <rscope/host.h>

#include "base/list.h"
#include "profiling/live/protocol.h"
#include "profiling/monitor/control.h"

struct rsci_canvass_name {
    uint64_t asker;
    uint64_t number;
};

/* Followed by the nodes that it is for, as uint32_t. It goes to the first. */
struct rsci_call {
    struct rsci_canvass_name canvass;
    struct rsci_directive directive;
    int64_t issued; /* job time */
    uint64_t relay; /* the sender's that waits for the replies, or 0 if the asker itself does */
    uint64_t hold_ns;
};

/* Followed by replies. */
struct rsci_replies_header {
    struct rsci_canvass_name canvass;
    uint64_t relay;
};

/* Sends the call to the first node of each of up to `slices` slices of the list. */
void rsci_courier_scatter(rsc_profiler *profiler, const struct rsci_call *call,
                          const uint32_t *nodes, size_t count, size_t slices);

void rsci_courier_on_call(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_courier_on_replies(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_courier_drop_relays(struct rsci_list *relays);

#endif
