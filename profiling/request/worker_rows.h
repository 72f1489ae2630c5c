/* The measurements of a node's workers over a window. */
#ifndef PROFILING_REQUEST_WORKER_ROWS_H
#define PROFILING_REQUEST_WORKER_ROWS_H

#include "profiling/request/response.h"

#define RSCI_WORKER_MEASUREMENTS (RSCI_SET_OF(WORKER_TIME) | RSCI_SET_OF(WORKER_KINDS))

/* The counters at one moment. All zero is the start of the run. */
struct rsci_worker_reading {
    struct rsc_worker_time time;
    struct rsci_buffer kinds;
};

void rsci_worker_reading_take(const rsc_profiler *profiler, struct rsci_worker_reading *reading);

/* Adds those of the wanted measurements that are about workers, from `start` until now. */
void rsci_worker_rows_add(const rsc_profiler *profiler, const struct rsci_worker_reading *start,
                          rsci_measurement_set wanted, struct rsci_buffer *response);

#endif
