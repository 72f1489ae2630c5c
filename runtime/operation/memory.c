#include "runtime/operation/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/state.h"

void rsci_memory_init(struct rsci_memory *memory)
{
    pthread_mutex_init(&memory->lock, NULL);
}

rsc_status rsci_memory_register(rsc_rt *rt)
{
    return rsc_memory_probe_create(rt->profiler, rsc_rt_system_memory(rt, rt->node), "system",
                                   rt->options.memory_bytes, &rt->memory.probe);
}

void rsci_memory_abandon(rsc_rt *rt)
{
    struct rsci_buffer profiles = {0};
    size_t cursor = 0;
    pthread_mutex_lock(&rt->memory.lock);
    for (struct rsci_instance *live; (live = rsci_map_next(&rt->memory.instances, &cursor));) {
        if (live->profile)
            *(void **)rsci_must_have(rt, rsci_buffer_extend(&profiles, sizeof(void *))) =
                live->profile;
        live->profile = NULL;
    }
    pthread_mutex_unlock(&rt->memory.lock);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&profiles, void *); i++)
        rsc_probe_instance_end(RSCI_BUFFER_ITEMS(&profiles, void *)[i], false);
    rsci_buffer_fini(&profiles);
}

void rsci_memory_fini(struct rsci_memory *memory)
{
    rsci_map_fini(&memory->instances, free);
    pthread_mutex_destroy(&memory->lock);
}

rsc_status rsci_instance_check(const rsc_rt *rt, rsc_instance instance)
{
    if (!rsci_is_instance(instance) || rsci_instance_node(instance) >= rt->nodes)
        return rsci_bad_handle("instance", instance);
    return RSC_OK;
}

rsc_status rsc_rt_instance_create(rsc_rt *rt, rsc_memory memory, uint64_t bytes,
                                  const struct rsc_rt_launch *launch, rsc_instance *instance,
                                  rsc_event *ready)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(instance != NULL);
    if (!rsci_is_resource(memory, RSCI_MEMORY_TAG, rt->nodes, 1))
        return rsci_bad_handle("memory", memory);
    uint32_t node = rsci_resource_node(memory);
    rsc_instance id =
        rsci_instance_id(node, rt->node, rsci_counter_add_shared(&rt->memory.instances_named, 1));
    struct rsci_op_request request = {.type = RSCI_OP_ALLOCATE,
                                      .memory = {.target.instance = id, .bytes = bytes}};
    RSCI_TRY(rsci_op_launch(rt, node, &request, RSC_NO_BYTES, launch, ready));
    *instance = id;
    return RSC_OK;
}

static rsc_status allocate_locked(rsc_rt *rt, rsc_instance id, uint64_t bytes,
                                  struct rsci_instance **made)
{
    struct rsci_memory *memory = &rt->memory;
    uint64_t free_bytes = rt->options.memory_bytes - memory->used_bytes;
    if (bytes > free_bytes)
        return RSCI_FAIL(RSC_ERR_NO_MEMORY,
                         "node %u has %" PRIu64 " bytes left of -ll:csize, not %" PRIu64, rt->node,
                         free_bytes, bytes);
    if (rsci_map_get(&memory->instances, id))
        return RSCI_FAIL(RSC_ERR_LIMIT, "instance numbers have come round to one that is in use");
    struct rsci_instance *instance = calloc(1, sizeof *instance + bytes);
    if (!instance || rsci_map_put(&memory->instances, id, instance) != RSC_OK) {
        free(instance);
        return RSCI_FAIL(RSC_ERR_NO_MEMORY, "node %u cannot get %" PRIu64 " bytes", rt->node,
                         bytes);
    }
    instance->bytes = bytes;
    instance->holders = 2; /* the memory and the allocation */
    memory->used_bytes += bytes;
    rsc_probe_memory_use(memory->probe, memory->used_bytes, ++memory->used_instances);
    *made = instance;
    return RSC_OK;
}

void rsci_memory_allocate(struct rsci_op *op)
{
    rsc_rt *rt = op->rt;
    if (!rsci_op_start(op, 0))
        return;
    struct rsci_instance *instance = NULL;
    pthread_mutex_lock(&rt->memory.lock);
    rsc_status status = allocate_locked(rt, op->request.memory.target.instance,
                                        op->request.memory.bytes, &instance);
    pthread_mutex_unlock(&rt->memory.lock);
    if (instance)
        rsci_op_finish_allocation(op, instance);
    else
        rsci_op_finish(op, NULL, (int32_t)status);
}

void rsci_instance_adopt_profile(rsc_rt *rt, struct rsci_instance *instance,
                                 rsc_op_profile *profile)
{
    pthread_mutex_lock(&rt->memory.lock);
    /* The shutdown may already have looked for profiles, and does not look again. */
    bool is_too_late = rsci_phase_of(rt) == RSCI_ABANDONING;
    instance->profile = is_too_late ? NULL : profile;
    pthread_mutex_unlock(&rt->memory.lock);
    if (is_too_late)
        rsc_probe_instance_end(profile, false);
    rsci_instance_drop(rt, instance);
}

rsc_status rsc_rt_instance_destroy(rsc_rt *rt, rsc_instance instance,
                                   const struct rsc_rt_launch *launch, rsc_event *finish)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(rsci_instance_check(rt, instance));
    struct rsci_op_request request = {.type = RSCI_OP_RELEASE, .memory.target.instance = instance};
    return rsci_op_launch(rt, rsci_instance_node(instance), &request, RSC_NO_BYTES, launch, finish);
}

void rsci_memory_release(struct rsci_op *op)
{
    rsc_rt *rt = op->rt;
    rsc_instance id = op->request.memory.target.instance;
    if (!rsci_op_start(op, 0))
        return;
    pthread_mutex_lock(&rt->memory.lock);
    struct rsci_instance *instance = rsci_map_remove(&rt->memory.instances, id);
    pthread_mutex_unlock(&rt->memory.lock);
    rsc_status status = instance ? RSC_OK : rsci_bad_handle("instance that exists", id);
    rsci_instance_drop(rt, instance);
    rsci_op_finish(op, NULL, (int32_t)status);
}

rsc_status rsci_instance_hold(rsc_rt *rt, struct rsc_rt_place place, uint64_t bytes,
                              struct rsci_instance **instance)
{
    pthread_mutex_lock(&rt->memory.lock);
    struct rsci_instance *found = rsci_map_get(&rt->memory.instances, place.instance);
    uint64_t size = found ? found->bytes : 0;
    bool fits = found && place.offset <= size && bytes <= size - place.offset;
    if (fits) {
        found->holders++;
        *instance = found;
    }
    pthread_mutex_unlock(&rt->memory.lock);
    if (!found)
        return rsci_bad_handle("instance that exists on this node", place.instance);
    if (!fits)
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "%" PRIu64 " bytes at %" PRIu64 " lie outside the %" PRIu64
                         " of instance %#" PRIx64,
                         bytes, place.offset, size, place.instance);
    return RSC_OK;
}

void rsci_instance_drop(rsc_rt *rt, struct rsci_instance *instance)
{
    if (!instance)
        return;
    pthread_mutex_lock(&rt->memory.lock);
    bool was_last = --instance->holders == 0;
    if (was_last) {
        rt->memory.used_bytes -= instance->bytes;
        rsc_probe_memory_use(rt->memory.probe, rt->memory.used_bytes, --rt->memory.used_instances);
    }
    pthread_mutex_unlock(&rt->memory.lock);
    if (was_last) {
        rsc_probe_instance_end(instance->profile, true);
        free(instance);
    }
}

rsc_status rsc_rt_instance_data(rsc_rt *rt, rsc_instance instance, void **data, uint64_t *bytes)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(data != NULL);
    pthread_mutex_lock(&rt->memory.lock);
    struct rsci_instance *found = rsci_map_get(&rt->memory.instances, instance);
    if (found)
        *data = found->data;
    if (found && bytes)
        *bytes = found->bytes;
    pthread_mutex_unlock(&rt->memory.lock);
    return found ? RSC_OK : rsci_bad_handle("instance that exists on this node", instance);
}
