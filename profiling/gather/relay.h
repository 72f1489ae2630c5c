/* Passing a query down the tree, and the sum of its answers back up. See Note [Rounds]. */
#ifndef PROFILING_GATHER_RELAY_H
#define PROFILING_GATHER_RELAY_H

#include "profiling/monitor/control.h"

void rsci_relay_on_query(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_relay_on_part(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_relays_fini(rsc_profiler *profiler);

/* How long a relay may hold its parts, if the one above it holds them this long. */
static inline uint64_t rsci_hold_below(uint64_t hold_ns)
{
    return hold_ns / 4 * 3;
}

#endif
