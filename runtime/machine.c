/* Questions about the machine. Every node has the same processors. */
#include "runtime/state.h"

uint32_t rsc_rt_node(const rsc_rt *rt)
{
    return rt ? rt->node : 0;
}

uint32_t rsc_rt_nodes(const rsc_rt *rt)
{
    return rt ? rt->nodes : 0;
}

rsc_profiler *rsc_rt_profiler(const rsc_rt *rt)
{
    return rt ? rt->profiler : NULL;
}

uint32_t rsc_rt_processors(const rsc_rt *rt, uint32_t node, enum rsc_processor_kind kind)
{
    if (node >= rsc_rt_nodes(rt))
        return 0;
    if (kind == RSC_PROCESSOR_CPU)
        return (uint32_t)rt->options.cpus;
    return kind == RSC_PROCESSOR_UTILITY ? (uint32_t)rt->options.utilities : 0;
}

rsc_processor rsc_rt_processor(const rsc_rt *rt, uint32_t node, enum rsc_processor_kind kind,
                               uint32_t index)
{
    if (index >= rsc_rt_processors(rt, node, kind))
        return 0;
    uint32_t first = kind == RSC_PROCESSOR_CPU ? 0 : (uint32_t)rt->options.cpus;
    return rsci_resource_id(RSCI_PROCESSOR_TAG, node, first + index);
}

rsc_memory rsc_rt_system_memory(const rsc_rt *rt, uint32_t node)
{
    return node < rsc_rt_nodes(rt) ? rsci_resource_id(RSCI_MEMORY_TAG, node, 0) : 0;
}
