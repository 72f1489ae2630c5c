#include "profiling/gather/unheard.h"

#include <stdlib.h>

#include "profiling/profiler.h"

void rsci_unheard_miss(rsc_profiler *profiler, uint32_t node)
{
    if (!profiler->unheard)
        profiler->unheard = calloc(profiler->host.nodes, sizeof *profiler->unheard);
    if (profiler->unheard)
        profiler->unheard[node].missed++;
}

void rsci_unheard_forget(rsc_profiler *profiler, uint32_t node)
{
    if (profiler->unheard)
        profiler->unheard[node] = (struct rsci_unheard){0};
}

/* A node that wakes answers the queries that it was sent. Should all those answers be lost, the
 * ever rarer query that still goes will find it. */
bool rsci_unheard_withholds(rsc_profiler *profiler, uint32_t node)
{
    if (!profiler->unheard || profiler->unheard[node].missed < RSCI_MOST_MISSED_DEADLINES)
        return false;
    uint64_t withheld = ++profiler->unheard[node].withheld;
    return (withheld & (withheld - 1)) != 0;
}
