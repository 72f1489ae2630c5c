/* The records that open a log: its schema, the run and the user's notes. */
#ifndef PROFILING_MONITOR_PREAMBLE_H
#define PROFILING_MONITOR_PREAMBLE_H

#include <rscope/host.h>

void rsci_preamble_add(rsc_profiler *profiler);

#endif
