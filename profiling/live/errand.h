/* What one node does about a directive, and its reply. */
#ifndef PROFILING_LIVE_ERRAND_H
#define PROFILING_LIVE_ERRAND_H

#include <rscope/host.h>

#include "profiling/live/protocol.h"

/* The monitor only. `issued` is a job time. Fills an empty buffer with one reply. */
void rsci_errand_run(rsc_profiler *profiler, const struct rsci_directive *directive, int64_t issued,
                     struct rsci_buffer *reply);

#endif
