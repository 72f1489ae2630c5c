/* What the monitor remembers of a node's progress.
 *
 * Note [Stillness]
 * Each pulse says for how long no counter has moved, so one pulse does the work of two sweeps. If
 * every node is idle and has been still since before the first of them was asked, then no work
 * slipped from one to another in between. A change is dated when it is seen, so the figure errs on
 * the short side. */
#ifndef PROFILING_STALL_PULSE_H
#define PROFILING_STALL_PULSE_H

#include <rscope/host.h>

#include "base/macros.h"
#include "profiling/log/records.h"

/* Rates are taken over at least this long, once the run is that old. */
#define RSCI_RATE_WINDOW_NS (3 * RSCI_SECOND)

/* Times are local. */
struct rsci_vitals {
    struct rsc_progress seen;
    uint64_t seen_at;
    uint64_t moved_at;
    uint64_t completed_at;
    uint64_t traffic_from; /* the latest unbroken run of messages and work items */
    uint64_t traffic_until;
    uint64_t grown_at;
    int64_t most_blocked;  /* since the last completion */
    uint64_t paused_until; /* the end of the latest long pause between completions */
    uint64_t pauses_ns[2];
    struct rsci_pulse_record older; /* at least a window before `newer` */
    struct rsci_pulse_record newer;
};

static inline uint64_t rsci_told(int64_t figure)
{
    return figure > 0 ? (uint64_t)figure : 0;
}

static inline uint64_t rsci_pulse_completed(const struct rsci_pulse_record *pulse)
{
    return rsci_told(pulse->operations) + rsci_told(pulse->generations);
}

/* Whether that much of a core is more than a thread takes that only looks in now and then. */
static inline bool rsci_is_computing(uint64_t cpu_ns, uint64_t wall_ns)
{
    const uint64_t least_share = 10;
    return cpu_ns > wall_ns / least_share;
}

#endif
