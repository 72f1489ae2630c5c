/* Reading the recorders while they run. See Note [Accounts]. */
#ifndef PROFILING_MONITOR_SAMPLE_H
#define PROFILING_MONITOR_SAMPLE_H

#include <rscope/host.h>

#include "profiling/log/records.h"

struct rsci_kind_sample {
    uint64_t count;
    uint64_t busy_ns; /* with the steps inside it */
    uint64_t longest_ns;
    uint64_t wait_ns;
    uint64_t longest_wait_ns;
    uint64_t empty_polls;
    uint64_t durations[1 + RSCI_DURATION_BUCKETS]; /* a list, as in the log */
};

/* Gives the thread's totals, and adds its share to each of the first `kind_count` kinds. */
struct rsci_thread_time_record rsci_sample_recorder(const rsc_profiler *profiler,
                                                    const rsc_recorder *recorder,
                                                    struct rsci_kind_sample *kinds,
                                                    uint32_t kind_count);

#endif
