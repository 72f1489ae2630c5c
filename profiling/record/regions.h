/* The application's own regions and counters. Any thread may use them, so unlike a recorder they
 * are shared, and a thread that comes and goes leaves nothing behind. */
#ifndef PROFILING_RECORD_REGIONS_H
#define PROFILING_RECORD_REGIONS_H

#include <rscope/annotations.h>

#include "profiling/record/kinds.h"

/* Times are the ops domain's. */
struct rsc_region {
    struct rsci_kind_state state;
    rsc_profiler *profiler;
    const void *kind_labels; /* as in struct rsc_recorder */
    pthread_mutex_t lock;
    uint64_t open_passes;
    uint64_t open_starts; /* summed */
    uint64_t count;
    uint64_t total_ns;
    struct rsci_peak longest_ns;
    rsci_counter durations[RSC_BUCKETS];
};

struct rsc_counter {
    struct rsci_kind_state state;
    rsci_counter value; /* in two's complement */
};

/* With the passes that are still open. See rsci_peak_read() for `cut`. */
struct rsci_region_time_record rsci_region_read(rsc_region *region, bool cut,
                                                uint64_t durations[1 + RSC_BUCKETS]);

#endif
