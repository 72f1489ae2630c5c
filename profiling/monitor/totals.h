/* Turns the running counters into records. */
#ifndef PROFILING_MONITOR_TOTALS_H
#define PROFILING_MONITOR_TOTALS_H

#include <rscope/host.h>

#include "profiling/log/sink.h"
#include "profiling/record/domain.h"

#define RSCI_RECENT_BARRIERS 64

/* A node may have very many barriers. A viewer is shown those that moved last. */
struct rsci_recent_barriers {
    uint64_t ids[RSCI_RECENT_BARRIERS];
    uint64_t noted;
};

struct rsci_journal;
struct rsci_sink rsci_totals_log(struct rsci_journal *journal);

/* Logs those that have changed, of the domains that are logged at a level in this range. */
void rsci_totals_add(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest);
void rsci_totals_add_barrier(rsc_profiler *profiler, rsc_barrier_probe *probe);

/* Gives all that a log at these levels would have by now, and leaves the log's own as they are. */
void rsci_totals_show(rsc_profiler *profiler, struct rsci_sink sink,
                      const enum rsc_level levels[RSCI_DOMAINS], rsc_kind last_kind);

#endif
