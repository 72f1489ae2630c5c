/* Job time: this node's offset from node 0's clock, learnt from its parent in the tree.
 *
 * Note [Offset bounds]
 * No message arrives before it was sent, so each ping gives the offset an upper bound and each
 * reply a lower one. The estimate is the middle of the tightest pair, and its error half their
 * distance. Clocks drift, so bounds widen with age, and a short round of pings renews them every
 * second. */
#ifndef PROFILING_MONITOR_CLOCK_SYNC_H
#define PROFILING_MONITOR_CLOCK_SYNC_H

#include <semaphore.h>

#include "base/counter.h"
#include "profiling/monitor/control.h"
#include "profiling/monitor/monitor.h"

struct rsci_offset_bounds {
    int64_t low;
    int64_t high;
    uint64_t at; /* local time; 0 if there are none */
};

struct rsci_clock_sync {
    rsci_counter offset_ns; /* job time less local time, in two's complement */
    rsci_counter error_ns;  /* when it was estimated */
    rsci_counter estimated; /* local time; 0 for never */
    sem_t first_estimate;

    /* The monitor's own. */
    struct rsci_offset_bounds round;
    unsigned pings_left;
    uint64_t ping_sent; /* 0 unless one is on its way */
    struct rsci_mail start;
    struct rsci_timer next_ping;
};

void rsci_clock_sync_init(rsc_profiler *profiler);
/* Waits for the first estimate, unless the host polls. */
void rsci_clock_sync_start(rsc_profiler *profiler);

/* Any thread. The bound now, with the drift that there may have been since the estimate. */
struct rsc_time rsci_clock_error(const rsc_profiler *profiler);

void rsci_clock_sync_on_ping(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_clock_sync_on_pong(rsc_profiler *profiler, struct rsci_control_message *message);

#endif
