/* The records that open a log: its schema, the run and its metadata. */
#ifndef PROFILING_MONITOR_PREAMBLE_H
#define PROFILING_MONITOR_PREAMBLE_H

#include <rscope/host.h>

#include "profiling/log/records.h"
#include "profiling/record/domain.h"

void rsci_preamble_add(rsc_profiler *profiler);
/* Those that have changed since. */
void rsci_preamble_add_notes(rsc_profiler *profiler);
struct rsci_run_record rsci_preamble_run(const rsc_profiler *profiler,
                                         const enum rsc_level levels[RSCI_DOMAINS]);

#endif
