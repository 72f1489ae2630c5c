#include "runtime/profiler_host.h"

#include <inttypes.h>

#include "runtime/operation/task.h"
#include "runtime/state.h"

static rsc_status deliver(void *rt, rsc_processor processor, uint32_t task, int32_t priority,
                          struct rsc_bytes response)
{
    return rsc_rt_spawn(rt, processor, task, response, &RSC_RT_LAUNCH(.priority = priority), NULL);
}

static rsc_status check_destination(void *context, rsc_processor processor, uint32_t task)
{
    const rsc_rt *rt = context;
    if (rsci_phase_of(rt) < RSCI_RUNNING)
        return RSCI_FAIL(RSC_ERR_STATE, "a profiling request needs rsc_rt_start() first");
    return rsci_task_check(rt, processor, task);
}

static rsc_status send(void *rt, uint32_t node, struct rsc_bytes message)
{
    return rsci_network_send_to_profiler(((rsc_rt *)rt)->network, node, message);
}

static rsc_status locate_barrier(void *rt, rsc_event event, uint64_t *barrier, uint32_t *generation,
                                 uint32_t *owner)
{
    RSCI_TRY(rsci_barrier_check(rt, event));
    if (!rsci_barrier_is_profiled(event))
        return RSCI_FAIL(RSC_ERR_NOT_PROFILED,
                         "the barrier %#" PRIx64 " was created without RSC_RT_BARRIER_PROFILED",
                         rsci_without_generation(event));
    *barrier = rsci_without_generation(event);
    *generation = rsci_generation_of(event);
    *owner = rsci_event_node(event);
    return RSC_OK;
}

rsc_status rsci_profiler_host_create(rsc_rt *rt, const rsc_options *options, uint64_t run_id)
{
    struct rsc_host host = {
        .size = sizeof host,
        .node = rt->node,
        .nodes = rt->nodes,
        .recorders = rsci_processor_count(rt) + rsci_pool_workers(rt->pool),
        .run_id = run_id,
        .context = rt,
        .deliver = deliver,
        .check_destination = check_destination,
        .send = rt->nodes > 1 ? send : NULL,
        .locate_barrier = locate_barrier,
    };
    return rsc_profiler_create(&host, options, &rt->profiler);
}
