/* Logs the node's waits when it makes no progress. */
#ifndef PROFILING_STALL_WATCHDOG_H
#define PROFILING_STALL_WATCHDOG_H

#include "profiling/monitor/monitor.h"

struct rsci_watchdog {
    struct rsci_timer round;
};

/* Before the monitor starts. It rests while there is no log. */
void rsci_watchdog_init(rsc_profiler *profiler);

#endif
