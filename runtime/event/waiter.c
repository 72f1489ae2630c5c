#include "runtime/event/waiter.h"

#include "runtime/state.h"

enum {
    MOST_FIRED_INLINE = 16, /* over a whole cascade, so this also bounds the depth of the stack */
    MOST_LISTED = 4096      /* of one list, whose lock is held meanwhile */
};

static RSCI_THREAD_LOCAL unsigned cascade_depth;
static RSCI_THREAD_LOCAL unsigned cascade_fired;

static uint64_t generation_of(const struct rsci_list *link)
{
    return RSCI_CONTAINER(link, struct rsci_waiter, link)->generation;
}

void rsci_waiters_add(struct rsci_list *list, struct rsci_waiter *waiter, uint32_t generation)
{
    waiter->generation = generation;
    waiter->deferred = 0;
    rsci_list_insert_sorted(list, &waiter->link, generation_of);
}

void rsci_waiters_release(struct rsci_list *list, uint32_t last, enum rsci_outcome outcome,
                          struct rsci_list *due)
{
    RSCI_LIST_EACH (waiter, list, struct rsci_waiter, link) {
        if (waiter->generation > last)
            return;
        waiter->outcome = outcome;
        rsci_list_remove(&waiter->link);
        rsci_list_append(due, &waiter->link);
    }
}

/* From both ends, since what blocks often comes after a crowd of deferred operations. */
void rsci_waiters_take_census(const struct rsci_list *list, uint64_t id, rsc_census *census)
{
    const struct rsci_list *first = list;
    const struct rsci_list *last = list;
    for (unsigned listed = 0; first->next != last; listed++) {
        if (listed == MOST_LISTED) {
            rsc_census_skip(census, 1);
            return;
        }
        const struct rsci_list *link = listed % 2 ? (last = last->previous) : (first = first->next);
        const struct rsci_waiter *waiter = RSCI_CONTAINER(link, struct rsci_waiter, link);
        if (waiter->type->list)
            waiter->type->list(waiter, id + waiter->generation, census);
    }
}

static void defer(rsc_rt *rt, struct rsci_list *due)
{
    rsc_moment moment = rsci_cause_mark(rt->profiler);
    if (moment) {
        RSCI_LIST_EACH (waiter, due, struct rsci_waiter, link)
            waiter->deferred = moment;
    }
    pthread_mutex_lock(&rt->waiters.lock);
    rsci_list_splice(&rt->waiters.deferred, due);
    pthread_mutex_unlock(&rt->waiters.lock);
    rsci_work_activate(rt->pool, &rt->waiters.firing);
}

void rsci_waiters_fire(rsc_rt *rt, struct rsci_list *due)
{
    if (rsci_list_empty(due))
        return;
    if (cascade_depth++ == 0)
        cascade_fired = 0;
    for (struct rsci_waiter *waiter; cascade_fired < MOST_FIRED_INLINE &&
                                     (waiter = RSCI_LIST_POP(due, struct rsci_waiter, link));) {
        cascade_fired++;
        waiter->type->fire(rt, waiter);
    }
    cascade_depth--;
    if (!rsci_list_empty(due))
        defer(rt, due);
}

static unsigned fire_deferred(struct rsci_work *work, const struct rsci_slice *slice)
{
    rsc_rt *rt = RSCI_CONTAINER(work, rsc_rt, waiters.firing);
    for (unsigned result = 0;; result = RSCI_WORK_MOVED) {
        pthread_mutex_lock(&rt->waiters.lock);
        struct rsci_waiter *waiter = RSCI_LIST_POP(&rt->waiters.deferred, struct rsci_waiter, link);
        pthread_mutex_unlock(&rt->waiters.lock);
        if (!waiter)
            return result;
        struct rsc_stretch queued = {
            .since = waiter->deferred, .stage = RSC_STAGE_WORKER_QUEUE, .kind = work->kind};
        rsci_cause_enter(rsci_cause_pass(rt->profiler, queued), RSC_STAGE_TRIGGER, work->kind, 0);
        waiter->type->fire(rt, waiter);
        if (rsci_slice_expired(slice))
            return RSCI_WORK_MOVED | RSCI_WORK_AGAIN;
    }
}

void rsci_waiters_init(struct rsci_waiters *waiters)
{
    pthread_mutex_init(&waiters->lock, NULL);
    rsci_list_init(&waiters->deferred);
    waiters->firing = (struct rsci_work){.run = fire_deferred, .numa_domain = RSCI_ANY_NUMA};
}

rsc_status rsci_waiters_register(rsc_rt *rt)
{
    return rsc_kind_register(rt->profiler, RSC_KIND_WORK, "event triggers", RSC_NO_KIND,
                             &rt->waiters.firing.kind);
}

void rsci_waiters_fini(struct rsci_waiters *waiters)
{
    pthread_mutex_destroy(&waiters->lock);
}
