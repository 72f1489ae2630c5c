/* Turns the running counters into records for the journal. */
#ifndef PROFILING_MONITOR_TOTALS_H
#define PROFILING_MONITOR_TOTALS_H

#include <rscope/host.h>

#include "profiling/record/domain.h"

void rsci_totals_add(rsc_profiler *profiler, enum rsci_domain_id domain);
void rsci_totals_add_barrier(rsc_profiler *profiler, rsc_barrier_probe *probe);

#endif
