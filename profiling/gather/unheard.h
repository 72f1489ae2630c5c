/* The nodes that have stopped answering this one. The host queues all that is sent to them, so a
 * client that polls a stopped node would otherwise fill its own memory. */
#ifndef PROFILING_GATHER_UNHEARD_H
#define PROFILING_GATHER_UNHEARD_H

#include <rscope/common.h>

#define RSCI_MOST_MISSED_DEADLINES 1024

struct rsci_unheard {
    uint64_t missed;   /* deadlines, since it was last heard from */
    uint64_t withheld; /* queries */
};

void rsci_unheard_miss(rsc_profiler *profiler, uint32_t node);
void rsci_unheard_forget(rsc_profiler *profiler, uint32_t node);
/* Whether a request that is new to the node should not be sent now. */
bool rsci_unheard_withholds(rsc_profiler *profiler, uint32_t node);

#endif
