#include "runtime/app_work.h"

#include <stdlib.h>

#include "base/text.h"
#include "runtime/state.h"

_Static_assert(RSC_RT_WORK_MOVED == RSCI_WORK_MOVED && RSC_RT_WORK_AGAIN == RSCI_WORK_AGAIN,
               "the application's flags go to the pool as they are");

struct rsc_rt_work {
    struct rsci_work item;
    rsc_rt *rt;
    rsc_rt_work_fn function;
    void *user;
    struct rsci_slice slice; /* the current one */
    struct rsci_list in_registry;
};

static unsigned run(struct rsci_work *item, const struct rsci_slice *slice)
{
    rsc_rt_work *work = RSCI_CONTAINER(item, rsc_rt_work, item);
    if (rsci_phase_of(work->rt) != RSCI_RUNNING)
        return 0;
    work->slice = *slice;
    return work->function(work, work->user) & (RSC_RT_WORK_MOVED | RSC_RT_WORK_AGAIN);
}

rsc_status rsc_rt_work_create(rsc_rt *rt, const char *name, rsc_rt_work_fn function, void *user,
                              int32_t numa_domain, rsc_rt_work **work)
{
    RSCI_REQUIRE(rt != NULL && function != NULL && work != NULL);
    RSCI_REQUIRE(numa_domain >= RSC_RT_ANY_NUMA);
    RSCI_TRY(rsci_name_check("work item", name));
    rsc_kind kind;
    RSCI_TRY(rsc_kind_register(rt->profiler, RSC_KIND_WORK, name, RSC_NO_KIND, &kind));
    rsc_rt_work *made = malloc(sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    int32_t domain = numa_domain == RSC_RT_ANY_NUMA ? RSCI_ANY_NUMA : numa_domain;
    *made = (rsc_rt_work){.item = {.run = run,
                                   .kind = kind,
                                   .numa_domain = domain,
                                   .stage = RSC_STAGE_WORKER,
                                   .stage_kind = kind},
                          .rt = rt,
                          .function = function,
                          .user = user};
    pthread_mutex_lock(&rt->registry.work_lock);
    rsci_list_append(&rt->registry.work_items, &made->in_registry);
    pthread_mutex_unlock(&rt->registry.work_lock);
    *work = made;
    return RSC_OK;
}

rsc_status rsc_rt_work_activate(rsc_rt_work *work)
{
    RSCI_REQUIRE(work != NULL);
    RSCI_REQUIRE_STARTED(work->rt);
    if (rsci_phase_of(work->rt) != RSCI_RUNNING)
        return RSC_ERR_SHUTDOWN;
    rsci_work_activate(work->rt->pool, &work->item);
    return RSC_OK;
}

bool rsc_rt_work_expired(const rsc_rt_work *work)
{
    return !work || rsci_slice_expired(&work->slice);
}

void rsci_app_work_free_all(struct rsci_list *items)
{
    RSCI_LIST_EACH (work, items, rsc_rt_work, in_registry)
        free(work);
}
