/* The bytes in use in one memory. They are kept at every level. */
#ifndef PROFILING_RECORD_MEMORY_H
#define PROFILING_RECORD_MEMORY_H

#include <rscope/host.h>

#include "base/counter.h"
#include "profiling/monitor/monitor.h"

struct rsc_memory_probe {
    rsc_memory memory;
    char name[RSC_NAME_BYTES];
    uint64_t capacity_bytes;
    rsci_counter used_bytes;
    struct rsci_peak peak_used_bytes;
    rsci_counter instances;
    _Atomic uint64_t changes; /* it releases the three before */

    /* The monitor's. */
    struct rsci_mail introduction;
    struct rsci_list in_profiler;
    uint64_t logged;
};

#endif
