/* The application's calls on barriers. */
#include <stdlib.h>
#include <string.h>

#include "base/abi.h"
#include "base/text.h"
#include "runtime/barrier/owner.h"
#include "runtime/messages.h"
#include "runtime/operation/task.h"
#include "runtime/state.h"

/* The opaque words of a handle. */
enum {
    LATEST_CHANGE,
    VALUE_BYTES
};

struct deferred_arrival {
    struct rsci_waiter waiter;
    struct rsci_adjustment adjustment;
    rsc_event precondition;
    rsc_event operation;
    uint64_t called;
    size_t value_bytes;
    alignas(max_align_t) char value[];
};

static rsc_status check_options(const rsc_rt *rt, const struct rsc_rt_barrier_options *options,
                                struct rsci_reduction *reduction)
{
    if (options->flags & ~RSC_RT_BARRIER_PROFILED)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%#x holds an unknown barrier flag", options->flags);
    if (options->arrivals == 0)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a barrier needs at least one arrival");
    if (options->name)
        RSCI_TRY(rsci_name_check("barrier", options->name));
    if (options->reduction > rt->registry.reduction_count)
        return rsci_bad_handle("registered reduction", options->reduction);
    if (options->reduction)
        *reduction = rt->registry.reductions[options->reduction - 1];
    if (options->initial.size != reduction->value_bytes)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "the barrier's initial value has %zu bytes, not %u",
                         options->initial.size, reduction->value_bytes);
    return rsci_check_bytes("a barrier's initial value", options->initial);
}

rsc_status rsc_rt_barrier_create(rsc_rt *rt, const struct rsc_rt_barrier_options *options,
                                 struct rsc_rt_barrier *barrier)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(barrier != NULL);
    struct rsc_rt_barrier_options ours;
    struct rsci_reduction reduction = {0};
    RSCI_TRY(rsci_abi_import("struct rsc_rt_barrier_options", options, &ours, sizeof ours));
    RSCI_TRY(check_options(rt, &ours, &reduction));

    pthread_mutex_lock(&rt->barriers.lock);
    bool has_room = rt->barriers.created <= RSCI_MAX_BARRIER_INDEX;
    if (has_room) {
        uint64_t id =
            rsci_barrier_id(rt->node, ours.flags & RSC_RT_BARRIER_PROFILED, rt->barriers.created++);
        rsci_owner_create_locked(rt, rsci_barrier_get_locked(rt, id, ours.name), ours.arrivals,
                                 reduction.function, ours.initial);
        *barrier = (struct rsc_rt_barrier){id + 1, {[VALUE_BYTES] = reduction.value_bytes}};
    }
    pthread_mutex_unlock(&rt->barriers.lock);
    if (!has_room)
        return RSCI_FAIL(RSC_ERR_LIMIT, "a node can create %u barriers",
                         RSCI_MAX_BARRIER_INDEX + 1);
    return RSC_OK;
}

rsc_status rsc_rt_barrier_destroy(rsc_rt *rt, struct rsc_rt_barrier barrier)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(rsci_barrier_check(rt, barrier.event));
    uint32_t owner = rsci_event_node(barrier.event);
    if (owner == rt->node)
        return rsci_owner_destroy(rt, barrier.event);
    rsci_tell_news(rt, owner, RSCI_MESSAGE_BARRIER_DESTROY, barrier.event, RSCI_POISONED);
    return RSC_OK;
}

rsc_status rsc_rt_barrier_advance(struct rsc_rt_barrier *barrier)
{
    RSCI_REQUIRE(barrier != NULL);
    if (!rsci_is_barrier(barrier->event))
        return rsci_bad_handle("barrier generation", barrier->event);
    if (rsci_generation_of(barrier->event) == RSCI_MAX_GENERATION)
        return RSCI_FAIL(RSC_ERR_LIMIT, "a barrier has %u generations", RSCI_MAX_GENERATION);
    barrier->event++;
    barrier->opaque[LATEST_CHANGE] = 0;
    return RSC_OK;
}

static rsc_status adjust(rsc_rt *rt, const struct rsci_adjustment *adjustment,
                         struct rsc_bytes value)
{
    uint32_t owner = rsci_event_node(adjustment->generation);
    if (owner == rt->node)
        return rsci_owner_adjust(rt, rt->node, adjustment, value);
    rsci_tell(rt, (struct rsci_send){.node = owner,
                                     .kind = RSCI_MESSAGE_BARRIER_ARRIVE,
                                     .args = adjustment,
                                     .payload = value});
    return RSC_OK;
}

static void time_arrival(rsc_rt *rt, struct rsci_adjustment *adjustment, rsc_event precondition,
                         rsc_event operation)
{
    rsc_probe_arrive(rt->profiler, rsci_barrier_is_profiled(adjustment->generation), precondition,
                     operation, &adjustment->arrival);
}

static void on_precondition(rsc_rt *rt, struct rsci_waiter *waiter)
{
    struct deferred_arrival *deferred = RSCI_CONTAINER(waiter, struct deferred_arrival, waiter);
    deferred->adjustment.poisoned = waiter->outcome == RSCI_POISONED;
    if (waiter->outcome != RSCI_ABANDONED) {
        time_arrival(rt, &deferred->adjustment, deferred->precondition, deferred->operation);
        rsc_probe_arrival_deferred(rt->profiler, deferred->called, &deferred->adjustment.arrival);
        adjust(rt, &deferred->adjustment,
               (struct rsc_bytes){deferred->value, deferred->value_bytes});
    }
    free(deferred);
}

static void list_deferred(const struct rsci_waiter *waiter, rsc_event awaited, rsc_census *census)
{
    const struct rsci_adjustment *adjustment =
        &RSCI_CONTAINER(waiter, struct deferred_arrival, waiter)->adjustment;
    rsc_census_add(census, &RSC_ENTRY(.type = RSC_ENTRY_ARRIVAL, .awaits = awaited,
                                      .gives = adjustment->generation,
                                      .count = (uint64_t)-adjustment->delta));
}

static const struct rsci_waiter_type deferred_type = {on_precondition, list_deferred};

/* As far as this node knows. A deferred arrival has no caller left to tell when it takes effect. */
static rsc_status check_not_destroyed(rsc_rt *rt, rsc_event generation)
{
    pthread_mutex_lock(&rt->barriers.lock);
    const struct rsci_barrier *found = rsci_barrier_find_locked(rt, generation);
    bool ended = found && found->ended;
    pthread_mutex_unlock(&rt->barriers.lock);
    return ended ? rsci_bad_handle("generation of a barrier that exists", generation) : RSC_OK;
}

rsc_status rsc_rt_barrier_arrive(rsc_rt *rt, struct rsc_rt_barrier barrier, uint32_t count,
                                 rsc_event after, struct rsc_bytes value)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(count > 0 && count <= INT32_MAX);
    RSCI_TRY(rsci_barrier_check(rt, barrier.event));
    RSCI_TRY(rsci_event_check(rt, after));
    RSCI_TRY(rsci_check_bytes("an arrival's value", value));
    if (value.size > 0 && value.size != barrier.opaque[VALUE_BYTES])
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "an arrival's value has %zu bytes, and the barrier's %u",
                         value.size, (uint32_t)barrier.opaque[VALUE_BYTES]);
    struct rsci_adjustment adjustment = {.generation = barrier.event,
                                         .needs = barrier.opaque[LATEST_CHANGE],
                                         .delta = -(int32_t)count};
    if (rsci_event_await(rt, after, NULL) == RSCI_TRIGGERED) {
        time_arrival(rt, &adjustment, after, rsci_current_task());
        return adjust(rt, &adjustment, value);
    }

    RSCI_TRY(check_not_destroyed(rt, barrier.event));
    struct deferred_arrival *deferred = malloc(sizeof *deferred + value.size);
    if (!deferred)
        return RSC_ERR_NO_MEMORY;
    *deferred =
        (struct deferred_arrival){.waiter.type = &deferred_type,
                                  .adjustment = adjustment,
                                  .precondition = after,
                                  .operation = rsci_current_task(),
                                  .called = rsc_probe_call(rt->profiler, RSC_DOMAIN_BARRIER),
                                  .value_bytes = value.size};
    if (value.size > 0)
        memcpy(deferred->value, value.data, value.size);
    rsci_event_then(rt, after, &deferred->waiter);
    return RSC_OK;
}

rsc_status rsc_rt_barrier_alter(rsc_rt *rt, struct rsc_rt_barrier *barrier, int32_t delta)
{
    const unsigned node_shift = 48;
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(barrier != NULL);
    RSCI_TRY(rsci_barrier_check(rt, barrier->event));
    struct rsci_adjustment change = {
        .generation = barrier->event,
        .needs = barrier->opaque[LATEST_CHANGE],
        .number = ((uint64_t)rt->node << node_shift) +
                  rsci_counter_add_shared(&rt->barriers.alterations, 1) + 1,
        .delta = delta,
    };
    RSCI_TRY(adjust(rt, &change, RSC_NO_BYTES));
    barrier->opaque[LATEST_CHANGE] = change.number;
    return RSC_OK;
}

rsc_status rsc_rt_barrier_result(rsc_rt *rt, struct rsc_rt_barrier barrier, void *value,
                                 size_t value_bytes)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(value != NULL);
    RSCI_TRY(rsci_barrier_check(rt, barrier.event));
    if (value_bytes == 0 || value_bytes != barrier.opaque[VALUE_BYTES])
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "the barrier's result has %u bytes, not %zu",
                         (uint32_t)barrier.opaque[VALUE_BYTES], value_bytes);
    RSCI_TRY(rsci_outcome_status(rsci_barrier_await(rt, barrier.event, NULL)));

    pthread_mutex_lock(&rt->barriers.lock);
    const struct rsci_barrier *found = rsci_barrier_find_locked(rt, barrier.event);
    bool kept = found->results && found->value_bytes == value_bytes;
    if (kept)
        memcpy(value, rsci_series_at(found->results, rsci_generation_of(barrier.event) - 1),
               value_bytes);
    pthread_mutex_unlock(&rt->barriers.lock);
    return kept ? RSC_OK : rsci_bad_handle("generation of a barrier that exists", barrier.event);
}
