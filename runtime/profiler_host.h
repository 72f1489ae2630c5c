/* The runtime as the profiler's host. */
#ifndef RUNTIME_PROFILER_HOST_H
#define RUNTIME_PROFILER_HOST_H

#include <rscope/host.h>
#include <rscope/runtime.h>

#include "network/network.h"

/* Followed by the response. */
struct rsci_response_address {
    rsc_processor processor;
    uint32_t task;
    int32_t priority;
};

RSC_CHECKED rsc_status rsci_profiler_host_create(rsc_rt *rt, const rsc_options *options,
                                                 uint64_t run_id);

void rsci_profiler_host_on_response(void *context, const struct rsci_message *message);

#endif
