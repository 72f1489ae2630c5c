/* Keeping job time: this node's offset and drift from node 0's clock, learnt from its parent in the
 * tree by rounds of pings. See Note [Offset bounds].
 *
 * A reply also describes node 0's clock. A node that reads the very same counter works the
 * correction out exactly, and once its first round has borne that out it asks no more. One that
 * reads its parent's counter goes on asking, but the round trip adds nothing to its bound. */
#ifndef PROFILING_MONITOR_CLOCK_SYNC_H
#define PROFILING_MONITOR_CLOCK_SYNC_H

#include <semaphore.h>

#include "base/clock.h"
#include "profiling/log/records.h"
#include "profiling/monitor/control.h"
#include "profiling/monitor/job_clock.h"
#include "profiling/monitor/monitor.h"

struct rsci_clock_sync {
    struct rsci_job_clock job_clock;
    struct rsci_steady_clock host_clock; /* if the host has one */
    sem_t first_estimate;

    /* The monitor's own. */
    struct rsci_clock_source own;
    struct rsci_clock_source root;
    struct rsci_clock_estimate estimate;
    bool estimated;
    bool stepped; /* during this round */
    uint64_t steps;
    unsigned pings_left;
    uint64_t ping_sent; /* 0 unless one is on its way */
    int64_t retry_ns;   /* grows while the parent has no estimate to give */
    struct rsci_mail start;
    struct rsci_timer next_ping;

    /* Since the last record for the log. */
    struct rsci_correction recorded;
    int64_t worst_error_ns;
};

/* Also starts the profiler's clock. */
void rsci_clock_sync_init(rsc_profiler *profiler);
/* Waits for the first estimate, unless the host polls. */
void rsci_clock_sync_start(rsc_profiler *profiler);
/* The monitor, each time that it wakes: notices a host's clock that has gone back. */
void rsci_clock_sync_check(rsc_profiler *profiler);

/* Any thread. The bound now, with the drift that there may have been since the estimate. */
struct rsc_time rsci_clock_error(const rsc_profiler *profiler);
/* The monitor. The correction and its bound now, for a viewer. */
struct rsci_clock_record rsci_clock_sync_glance(const rsc_profiler *profiler);
/* The monitor. The correction now, with a bound for all the time since the last call. */
struct rsci_clock_record rsci_clock_sync_record(rsc_profiler *profiler);

void rsci_clock_sync_on_ping(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_clock_sync_on_pong(rsc_profiler *profiler, struct rsci_control_message *message);

#endif
