/* What a node can say of its own progress, for the log or for a viewer. The monitor only. */
#ifndef PROFILING_STALL_TESTIMONY_H
#define PROFILING_STALL_TESTIMONY_H

#include <rscope/host.h>

#include "profiling/log/sink.h"

struct rsci_pulse_record rsci_pulse_take(rsc_profiler *profiler);

/* What is waiting, and for what; and a pulse of some seconds ago, from which rates follow. */
void rsci_waits_add(rsc_profiler *profiler, struct rsci_sink sink);
/* Those of all the process's threads. */
void rsci_thread_stacks_add(rsc_profiler *profiler, struct rsci_sink sink);

#endif
