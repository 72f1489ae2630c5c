/* The notes that the profiler makes itself: who started the run, where, and on what. */
#ifndef PROFILING_MONITOR_CIRCUMSTANCES_H
#define PROFILING_MONITOR_CIRCUMSTANCES_H

#include <rscope/host.h>

/* Once, at the start. */
void rsci_circumstances_note(rsc_profiler *profiler);
/* The monitor only. Counts the processors, workers and memories that the host has so far. */
void rsci_circumstances_recount(rsc_profiler *profiler);

#endif
