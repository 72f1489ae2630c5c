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
    uint64_t overruns;
    uint64_t overrun_ns;
    uint64_t durations[1 + RSC_BUCKETS]; /* a list, as in the log */
};

/* The sums of some recorders, for each of the first `count` kinds. */
struct rsci_kind_samples {
    struct rsci_kind_sample *of;
    uint32_t count;
    bool cut; /* see rsci_peak_read() */
};

/* Gives the thread's totals, and adds its share to `kinds` unless that is NULL. */
struct rsci_thread_time_record rsci_sample_recorder(rsc_recorder *recorder,
                                                    const struct rsci_kind_samples *kinds);

/* A run that is going on counts as busy. Over a short span, a poll whose thread has lost its core
 * would then outweigh the real work. This moves such a run to polling, and returns its length, if
 * nearly all runs of its kind have been empty. */
uint64_t rsci_sample_discount_poll(const rsc_recorder *recorder,
                                   struct rsci_thread_time_record *totals);

static inline uint64_t rsci_wall_ns(const struct rsci_thread_time_record *totals)
{
    uint64_t descheduled_ns =
        totals->descheduled_ns == RSCI_ABSENT ? 0 : (uint64_t)totals->descheduled_ns;
    return totals->busy_ns + totals->polling_ns + totals->asleep_ns + descheduled_ns;
}

#endif
