/* Checking a caller's request. */
#ifndef PROFILING_REQUEST_REQUEST_H
#define PROFILING_REQUEST_REQUEST_H

#include <rscope/profiling.h>

#include "profiling/request/measurement.h"

/* What is wanted, and where the response goes. It holds no pointer, so it can travel. */
struct rsci_order {
    rsci_measurement_set wanted;
    rsc_processor processor;
    uint32_t task;
    int32_t priority;
    uint32_t node; /* the processor's, as far as the host has said */
    uint32_t payload_bytes;
};

/* `attached` tells a request on an operation from one for rsc_ask(). */
RSC_CHECKED rsc_status rsci_request_import(rsc_profiler *profiler, const struct rsc_request *theirs,
                                           bool attached, struct rsc_request *ours,
                                           struct rsci_order *order);

#endif
