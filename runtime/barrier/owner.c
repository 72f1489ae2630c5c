#include "runtime/barrier/owner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/barrier/broadcast.h"
#include "runtime/state.h"

struct rsci_open_generation {
    int64_t missing;
    bool poisoned;
    struct rsc_arrival merged;
    struct rsci_buffer landed; /* numbers of changes */
    struct rsci_list set_aside;
    uint32_t nodes;
    uint8_t *arrived; /* how often each node has, up to 255; lies behind the value */
    alignas(max_align_t) char value[];
};

struct set_aside {
    struct rsci_list link;
    uint32_t source;
    struct rsci_adjustment adjustment;
    size_t value_bytes;
    alignas(max_align_t) char value[];
};

void rsci_owner_create_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t arrivals,
                              rsc_rt_reduce_fn reduce, struct rsc_bytes initial)
{
    barrier->value_bytes = (uint32_t)initial.size;
    barrier->owner = rsci_must_have(rt, calloc(1, sizeof *barrier->owner + initial.size));
    barrier->owner->arrivals = arrivals;
    barrier->owner->reduce = reduce;
    if (initial.size > 0)
        memcpy(barrier->owner->initial, initial.data, initial.size);
}

static struct rsci_open_generation *open_generation(rsc_rt *rt, struct rsci_barrier *barrier,
                                                    uint32_t number)
{
    struct rsci_barrier_owner *owner = barrier->owner;
    struct rsci_open_generation *open = rsci_map_get(&owner->open, number);
    if (open)
        return open;
    open = rsci_must_have(rt, calloc(1, sizeof *open + barrier->value_bytes + rt->nodes));
    open->missing = owner->arrivals;
    open->nodes = rt->nodes;
    open->arrived = (uint8_t *)open->value + barrier->value_bytes;
    rsci_list_init(&open->set_aside);
    memcpy(open->value, owner->initial, barrier->value_bytes);
    rsci_must_put(rt, &owner->open, number, open);
    return open;
}

static void free_generation(void *value)
{
    struct rsci_open_generation *open = value;
    if (!open)
        return;
    RSCI_LIST_EACH (held, &open->set_aside, struct set_aside, link)
        free(held);
    rsci_buffer_fini(&open->landed);
    free(open);
}

static uint32_t arrivals_from(const struct rsci_open_generation *open, uint32_t node)
{
    return open ? open->arrived[node] : 0;
}

static bool has_landed(const struct rsci_open_generation *open, uint64_t change)
{
    for (size_t i = RSCI_BUFFER_COUNT(&open->landed, uint64_t); i-- > 0;) {
        if (RSCI_BUFFER_ITEMS(&open->landed, uint64_t)[i] == change)
            return true;
    }
    return change == 0;
}

static rsc_status refuse_surplus(uint32_t source, const struct rsci_adjustment *adjustment)
{
    return RSCI_FAIL(
        RSC_ERR_STATE, "generation %u of barrier %#" PRIx64 " needs no such %s as node %u made",
        rsci_generation_of(adjustment->generation), rsci_without_generation(adjustment->generation),
        adjustment->number ? "change" : "arrival", source);
}

static rsc_status apply(rsc_rt *rt, struct rsci_barrier *barrier, struct rsci_open_generation *open,
                        uint32_t source, const struct rsci_adjustment *adjustment,
                        struct rsc_bytes value)
{
    if (adjustment->number)
        *(uint64_t *)rsci_must_have(rt, rsci_buffer_extend(&open->landed, sizeof(uint64_t))) =
            adjustment->number;
    if (open->missing + adjustment->delta < 0)
        return refuse_surplus(source, adjustment);
    open->missing += adjustment->delta;
    if (adjustment->number)
        return RSC_OK;
    open->poisoned |= adjustment->poisoned;
    open->arrived[source] =
        (uint8_t)RSCI_MIN(open->arrived[source] - (int64_t)adjustment->delta, UINT8_MAX);
    rsc_probe_merge(barrier->probe, &open->merged, &adjustment->arrival);
    if (value.size > 0 && !adjustment->poisoned)
        barrier->owner->reduce(open->value, value.data);
    return RSC_OK;
}

static void set_aside(rsc_rt *rt, struct rsci_open_generation *open, uint32_t source,
                      const struct rsci_adjustment *adjustment, struct rsc_bytes value)
{
    struct set_aside *held = rsci_must_have(rt, malloc(sizeof *held + value.size));
    *held =
        (struct set_aside){.source = source, .adjustment = *adjustment, .value_bytes = value.size};
    if (value.size > 0)
        memcpy(held->value, value.data, value.size);
    rsci_list_append(&open->set_aside, &held->link);
}

/* A change that is let through may in turn let others through. */
static void apply_set_aside(rsc_rt *rt, struct rsci_barrier *barrier,
                            struct rsci_open_generation *open)
{
    for (size_t seen = 0; seen != open->landed.size;) {
        seen = open->landed.size;
        RSCI_LIST_EACH (held, &open->set_aside, struct set_aside, link) {
            if (!has_landed(open, held->adjustment.needs))
                continue;
            rsci_list_remove(&held->link);
            apply(rt, barrier, open, held->source, &held->adjustment,
                  (struct rsc_bytes){held->value, held->value_bytes});
            free(held);
        }
    }
}

static void trigger_complete(rsc_rt *rt, struct rsci_barrier *barrier, struct rsci_list *due)
{
    struct rsci_barrier_owner *owner = barrier->owner;
    uint32_t before = barrier->reached;
    int64_t triggered_ns = 0;
    for (struct rsci_open_generation *next;
         (next = rsci_map_get(&owner->open, barrier->reached + 1)) && next->missing == 0 &&
         rsci_list_empty(&next->set_aside);) {
        if (barrier->reached == before)
            rsci_cause_enter(rsci_cause_mark(rt->profiler), RSC_STAGE_BARRIER, RSC_NO_KIND,
                             barrier->id);
        rsci_map_remove(&owner->open, barrier->reached + 1);
        triggered_ns = rsc_probe_trigger(barrier->probe, &next->merged, next->poisoned);
        rsci_barrier_reach_locked(rt, barrier, next->poisoned, next->value, due);
        rsci_counter_add(&rt->barriers.triggered, 1);
        free_generation(owner->latest);
        owner->latest = next;
    }
    if (barrier->reached > before)
        rsci_broadcast_trigger_locked(rt, barrier, before + 1, triggered_ns);
}

static rsc_status adjust_locked(rsc_rt *rt, uint32_t source,
                                const struct rsci_adjustment *adjustment, struct rsc_bytes value,
                                struct rsci_list *due)
{
    struct rsci_barrier *barrier = rsci_barrier_find_locked(rt, adjustment->generation);
    uint32_t number = rsci_generation_of(adjustment->generation);
    if (!barrier || !barrier->owner || (value.size > 0 && value.size != barrier->value_bytes))
        return rsci_bad_handle("generation of a barrier that exists", adjustment->generation);
    if (number <= barrier->reached)
        return refuse_surplus(source, adjustment);
    struct rsci_open_generation *open = open_generation(rt, barrier, number);
    if (!has_landed(open, adjustment->needs)) {
        set_aside(rt, open, source, adjustment, value);
        return RSC_OK;
    }
    rsc_status status = apply(rt, barrier, open, source, adjustment, value);
    if (adjustment->number)
        apply_set_aside(rt, barrier, open);
    trigger_complete(rt, barrier, due);
    return status;
}

rsc_status rsci_owner_adjust(rsc_rt *rt, uint32_t source, const struct rsci_adjustment *adjustment,
                             struct rsc_bytes value)
{
    struct rsc_stretch before = rsci_doing.stretch;
    struct rsci_list due;
    rsci_barriers_enter(rt, &due);
    rsc_status status = adjust_locked(rt, source, adjustment, value, &due);
    rsci_barriers_leave(rt, &due);
    rsci_doing.stretch = before;
    return status;
}

void rsci_barrier_on_adjust(void *context, const struct rsci_message *message)
{
    rsci_owner_adjust(context, message->source, message->args, message->payload);
}

static void report_unfinished(const struct rsci_barrier *barrier,
                              const struct rsci_open_generation *open)
{
    struct rsci_buffer absent = {0};
    for (uint32_t node = 0; node < open->nodes; node++) {
        if (arrivals_from(open, node) < arrivals_from(barrier->owner->latest, node))
            rsci_buffer_append(&absent, &node, sizeof node);
    }
    rsc_probe_unfinished(barrier->probe, (uint64_t)open->missing,
                         RSCI_BUFFER_ITEMS(&absent, uint32_t),
                         (uint32_t)RSCI_BUFFER_COUNT(&absent, uint32_t));
    rsci_buffer_fini(&absent);
}

/* Before the first generation there is only the guess that all nodes have an equal share. */
static uint32_t usual_arrivals(const rsc_rt *rt, const struct rsci_barrier_owner *owner,
                               uint32_t node)
{
    if (owner->latest)
        return arrivals_from(owner->latest, node);
    return owner->arrivals % rt->nodes == 0 ? RSCI_MIN(owner->arrivals / rt->nodes, UINT8_MAX) : 0;
}

void rsci_owner_list_locked(const rsc_rt *rt, const struct rsci_barrier *barrier,
                            rsc_census *census)
{
    const struct rsci_barrier_owner *owner = barrier->owner;
    uint32_t number = barrier->reached + 1;
    const struct rsci_open_generation *open = rsci_map_get(&owner->open, number);
    if (rsci_list_empty(&barrier->waiters) && !rsci_broadcast_is_awaited_locked(barrier))
        return;
    struct rsci_buffer absent = {0};
    for (uint64_t node = 0; node < rt->nodes; node++) {
        if (arrivals_from(open, (uint32_t)node) < usual_arrivals(rt, owner, (uint32_t)node))
            rsci_buffer_append(&absent, &node, sizeof node);
    }
    rsc_census_add(census,
                   &RSC_ENTRY(.type = RSC_ENTRY_GENERATION, .gives = barrier->id + number,
                              .count = open ? (uint64_t)open->missing : owner->arrivals,
                              .barrier = barrier->id, .generation = number,
                              .related = RSCI_BUFFER_ITEMS(&absent, uint64_t),
                              .related_count = (uint32_t)RSCI_BUFFER_COUNT(&absent, uint64_t)));
    rsci_buffer_fini(&absent);
}

void rsci_owner_free_locked(struct rsci_barrier *barrier)
{
    struct rsci_barrier_owner *owner = barrier->owner;
    const struct rsci_open_generation *open = rsci_map_get(&owner->open, barrier->reached + 1);
    if (open)
        report_unfinished(barrier, open);
    rsci_map_fini(&owner->open, free_generation);
    rsci_map_fini(&owner->subscribers, free);
    free_generation(owner->latest);
    free(owner);
    barrier->owner = NULL;
}

rsc_status rsci_owner_destroy(rsc_rt *rt, rsc_event event)
{
    struct rsci_list due;
    rsci_barriers_enter(rt, &due);
    struct rsci_barrier *barrier = rsci_barrier_find_locked(rt, event);
    bool exists = barrier && barrier->owner;
    if (exists) {
        rsci_broadcast_end_locked(rt, barrier);
        rsci_barrier_end_locked(barrier, &due);
    }
    rsci_barriers_leave(rt, &due);
    return exists ? RSC_OK : rsci_bad_handle("barrier that exists", rsci_without_generation(event));
}

void rsci_barrier_on_destroy(void *context, const struct rsci_message *message)
{
    rsci_owner_destroy(context, ((const struct rsci_event_news *)message->args)->event);
}
