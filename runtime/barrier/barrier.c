#include "runtime/barrier/barrier.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/barrier/owner.h"
#include "runtime/barrier/replica.h"
#include "runtime/state.h"

void rsci_barriers_init(struct rsci_barriers *barriers)
{
    pthread_mutex_init(&barriers->lock, NULL);
}

void rsci_barriers_enter(rsc_rt *rt, struct rsci_list *due)
{
    rsci_list_init(due);
    pthread_mutex_lock(&rt->barriers.lock);
}

void rsci_barriers_leave(rsc_rt *rt, struct rsci_list *due)
{
    pthread_mutex_unlock(&rt->barriers.lock);
    rsci_waiters_fire(rt, due);
}

struct rsci_barrier *rsci_barrier_find_locked(rsc_rt *rt, rsc_event event)
{
    return rsci_map_get(&rt->barriers.by_id, rsci_without_generation(event));
}

struct rsci_barrier *rsci_barrier_get_locked(rsc_rt *rt, rsc_event event, const char *name)
{
    struct rsci_barrier *barrier = rsci_barrier_find_locked(rt, event);
    if (barrier)
        return barrier;
    barrier = rsci_must_have(rt, calloc(1, sizeof *barrier));
    barrier->id = rsci_without_generation(event);
    rsci_list_init(&barrier->waiters);
    rsci_list_init(&barrier->early_notices);
    rsci_must_put(rt, &rt->barriers.by_id, barrier->id, barrier);
    if (rsc_barrier_probe_create(rt->profiler, barrier->id, rsci_event_node(event), name,
                                 rsci_barrier_is_profiled(event), &barrier->probe) != RSC_OK)
        rsci_warn("out of memory: a barrier goes unprofiled");
    return barrier;
}

rsc_status rsci_barrier_check(rsc_rt *rt, rsc_event event)
{
    uint32_t node = rsci_event_node(event);
    bool exists = rsci_is_barrier(event) && node < rt->nodes && rsci_generation_of(event) > 0;
    if (exists && node == rt->node) {
        pthread_mutex_lock(&rt->barriers.lock);
        exists = rsci_barrier_find_locked(rt, event) != NULL;
        pthread_mutex_unlock(&rt->barriers.lock);
    }
    return exists ? RSC_OK : rsci_bad_handle("barrier generation", event);
}

static int by_number(const void *left, const void *right)
{
    return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

enum rsci_outcome rsci_barrier_outcome_locked(const struct rsci_barrier *barrier,
                                              uint32_t generation)
{
    if (generation > barrier->reached)
        return barrier->ended ? RSCI_POISONED : RSCI_PENDING;
    size_t count = RSCI_BUFFER_COUNT(&barrier->poisoned, uint32_t);
    bool poisoned = count > 0 && bsearch(&generation, barrier->poisoned.data, count,
                                         sizeof generation, by_number);
    return poisoned ? RSCI_POISONED : RSCI_TRIGGERED;
}

enum rsci_outcome rsci_barrier_await(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter)
{
    uint32_t generation = rsci_generation_of(event);
    pthread_mutex_lock(&rt->barriers.lock);
    struct rsci_barrier *barrier = rsci_barrier_get_locked(rt, event, NULL);
    enum rsci_outcome outcome = rsci_barrier_outcome_locked(barrier, generation);
    if (outcome == RSCI_PENDING && rsci_phase_of(rt) == RSCI_ABANDONING)
        outcome = RSCI_ABANDONED;
    if (outcome == RSCI_PENDING && waiter)
        rsci_waiters_add(&barrier->waiters, waiter, generation);
    if (outcome == RSCI_PENDING && !barrier->owner)
        rsci_replica_subscribe_locked(rt, barrier, generation);
    pthread_mutex_unlock(&rt->barriers.lock);
    return outcome;
}

void rsci_barrier_reach_locked(rsc_rt *rt, struct rsci_barrier *barrier, bool poisoned,
                               const void *value, struct rsci_list *due)
{
    uint32_t generation = ++barrier->reached;
    if (poisoned)
        *(uint32_t *)rsci_must_have(rt, rsci_buffer_extend(&barrier->poisoned, sizeof generation)) =
            generation;
    if (barrier->value_bytes > 0 && !barrier->results) {
        barrier->results = rsci_must_have(rt, calloc(1, sizeof *barrier->results));
        barrier->results->item_bytes = barrier->value_bytes;
    }
    if (barrier->results)
        memcpy(rsci_must_have(rt, rsci_series_make(barrier->results, generation - 1)), value,
               barrier->value_bytes);
    rsci_waiters_release(&barrier->waiters, generation, poisoned ? RSCI_POISONED : RSCI_TRIGGERED,
                         due);
}

void rsci_barrier_end_locked(struct rsci_barrier *barrier, struct rsci_list *due)
{
    barrier->ended = true;
    rsci_waiters_release(&barrier->waiters, RSCI_MAX_GENERATION, RSCI_POISONED, due);
    if (barrier->owner)
        rsci_owner_free_locked(barrier);
    rsci_replica_free_notices_locked(barrier);
    if (barrier->results)
        rsci_series_fini(barrier->results);
    free(barrier->results);
    barrier->results = NULL;
    rsc_barrier_probe_destroy(barrier->probe);
    barrier->probe = NULL;
}

void rsci_barriers_abandon(rsc_rt *rt)
{
    struct rsci_list due;
    size_t cursor = 0;
    rsci_barriers_enter(rt, &due);
    for (struct rsci_barrier *barrier; (barrier = rsci_map_next(&rt->barriers.by_id, &cursor));)
        rsci_waiters_release(&barrier->waiters, RSCI_MAX_GENERATION, RSCI_ABANDONED, &due);
    rsci_barriers_leave(rt, &due);
}

static void list_barrier_locked(const rsc_rt *rt, struct rsci_barrier *barrier, rsc_census *census)
{
    rsci_waiters_take_census(&barrier->waiters, barrier->id, census);
    uint32_t listed = barrier->reached + 1;
    RSCI_LIST_EACH (waiter, &barrier->waiters, struct rsci_waiter, link) {
        if (waiter->generation > listed)
            rsc_census_add(census,
                           &RSC_ENTRY(.type = RSC_ENTRY_LATER,
                                      .awaits = barrier->id + barrier->reached + 1,
                                      .gives = barrier->id + waiter->generation,
                                      .barrier = barrier->id, .generation = waiter->generation));
        listed = waiter->generation;
    }
    if (barrier->owner)
        rsci_owner_list_locked(rt, barrier, census);
}

void rsci_barriers_take_census(rsc_rt *rt, const struct rsci_census_taker *taker)
{
    if (!rsci_census_lock(taker, &rt->barriers.lock, "barriers"))
        return;
    size_t cursor = 0;
    for (struct rsci_barrier *barrier; (barrier = rsci_map_next(&rt->barriers.by_id, &cursor));)
        list_barrier_locked(rt, barrier, taker->census);
    pthread_mutex_unlock(&rt->barriers.lock);
}

static void free_barrier(void *value)
{
    struct rsci_barrier *barrier = value;
    struct rsci_list none;
    rsci_list_init(&none);
    rsci_barrier_end_locked(barrier, &none);
    rsci_buffer_fini(&barrier->poisoned);
    free(barrier);
}

void rsci_barriers_fini(rsc_rt *rt)
{
    rsci_map_fini(&rt->barriers.by_id, free_barrier);
    pthread_mutex_destroy(&rt->barriers.lock);
}
