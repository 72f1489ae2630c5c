/* The measurements of a node's network over a window. */
#ifndef PROFILING_REQUEST_NETWORK_ROWS_H
#define PROFILING_REQUEST_NETWORK_ROWS_H

#include "profiling/request/response.h"

#define RSCI_EPISODE_MEASUREMENTS (RSCI_SET_OF(CONGESTION) | RSCI_SET_OF(CONGESTION_KINDS))
#define RSCI_NETWORK_MEASUREMENTS (RSCI_SET_OF(TRAFFIC) | RSCI_EPISODE_MEASUREMENTS)

/* The counters at one moment. All zero is the start of the run. */
struct rsci_network_reading {
    struct rsci_buffer flows;
    uint64_t episodes_ended;
};

void rsci_network_reading_take(rsc_profiler *profiler, struct rsci_network_reading *reading);

/* Adds those of the wanted measurements that are about the network, from `start` until now. */
void rsci_network_rows_add(rsc_profiler *profiler, const struct rsci_network_reading *start,
                           rsci_measurement_set wanted, struct rsci_buffer *response);

#endif
