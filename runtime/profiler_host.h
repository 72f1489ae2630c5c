/* The runtime as the profiler's host. */
#ifndef RUNTIME_PROFILER_HOST_H
#define RUNTIME_PROFILER_HOST_H

#include <rscope/host.h>
#include <rscope/runtime.h>

RSC_CHECKED rsc_status rsci_profiler_host_create(rsc_rt *rt, const rsc_options *options,
                                                 uint64_t run_id);

#endif
