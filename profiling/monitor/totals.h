/* Turns the running counters into records for the journal. */
#ifndef PROFILING_MONITOR_TOTALS_H
#define PROFILING_MONITOR_TOTALS_H

#include <rscope/host.h>

/* Those of the domains that are logged at a level in this range. */
void rsci_totals_add(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest);
void rsci_totals_add_barrier(rsc_profiler *profiler, rsc_barrier_probe *probe);

#endif
