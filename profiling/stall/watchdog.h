/* Logs the node's waits when it makes no progress.
 *
 * Note [A watchdog that tires]
 * A job of long tasks stalls over and over, and a livelock may change its waits without end. So the
 * watchdog's patience doubles with every few censuses that it writes. It ends up just longer than
 * the stalls that the job recovers from, and the log grows with the logarithm of the run's length.
 */
#ifndef PROFILING_STALL_WATCHDOG_H
#define PROFILING_STALL_WATCHDOG_H

#include "profiling/monitor/monitor.h"
#include "profiling/stall/pulse.h"

/* Times are local. */
struct rsci_watchdog {
    struct rsci_timer round;
    struct rsci_vitals vitals;

    /* Of the census in the log. */
    int64_t census_at; /* absent once anything more has completed */
    uint64_t completed;
    uint64_t digest;
    uint64_t edition;

    uint64_t censuses; /* written because they were news */
    uint64_t census_due;
};

/* Before the monitor starts. It rests while there is no log. */
void rsci_watchdog_init(rsc_profiler *profiler);

#endif
