/* Logs the node's waits when it makes no progress.
 *
 * Note [A watchdog that tires]
 * A job of long tasks stalls over and over, and a livelock may change its waits without end. So the
 * watchdog's patience doubles with every few censuses that it writes. It ends up just longer than
 * the stalls that the job recovers from, and the log grows with the logarithm of the run's length.
 */
#ifndef PROFILING_STALL_WATCHDOG_H
#define PROFILING_STALL_WATCHDOG_H

#include "profiling/log/sink.h"
#include "profiling/monitor/monitor.h"
#include "profiling/stall/loss.h"
#include "profiling/stall/pulse.h"

/* Times are local. */
struct rsci_watchdog {
    struct rsci_timer round;
    struct rsci_vitals vitals;

    struct rsci_loss loss;

    /* The latest in the log, which may be a dump's. Each pulse points to them. */
    int64_t census_at;
    uint64_t census_completed;
    int64_t stacks_at;

    /* Of its own census. */
    bool has_census; /* until anything more completes */
    bool lacks_names;
    uint64_t completed;
    uint64_t digest;
    uint64_t edition;

    uint64_t censuses; /* written because they were news */
    uint64_t census_due;
};

/* Before the monitor starts. It rests while there is no log. */
void rsci_watchdog_init(rsc_profiler *profiler);

bool rsci_sink_is_log(const rsc_profiler *profiler, struct rsci_sink sink);
/* Absent if the log has no census that holds at that pulse. */
int64_t rsci_watchdog_census_at(const struct rsci_watchdog *watchdog,
                                const struct rsci_pulse_record *pulse);

#endif
