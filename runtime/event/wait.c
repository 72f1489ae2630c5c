/* Blocking on an event, in a task or on one of the program's own threads. */
#include "runtime/processor/processor.h"
#include "runtime/state.h"

struct blocked_thread {
    struct rsci_waiter waiter;
    sem_t fired;
    rsc_moment woken;
    const void *place;
};

static void unblock(rsc_rt *rt, struct rsci_waiter *waiter)
{
    struct blocked_thread *blocked = RSCI_CONTAINER(waiter, struct blocked_thread, waiter);
    blocked->woken = rsci_cause_mark(rt->profiler);
    sem_post(&blocked->fired);
}

static void list_thread(const struct rsci_waiter *waiter, rsc_event awaited, rsc_census *census)
{
    const void *place = RSCI_CONTAINER(waiter, struct blocked_thread, waiter)->place;
    rsc_census_add(census, &RSC_ENTRY(.type = RSC_ENTRY_THREAD, .awaits = awaited, .place = place));
}

static const struct rsci_waiter_type thread_type = {unblock, list_thread};

static rsc_status block_thread(rsc_rt *rt, rsc_event event, const void *place)
{
    struct blocked_thread blocked = {.waiter.type = &thread_type, .place = place};
    sem_init(&blocked.fired, 0, 0);
    struct rsc_stretch waking = {.stage = RSC_STAGE_WAKE_UP,
                                 .earlier = rsci_cause_mark(rt->profiler)};
    rsci_counter_add_shared(&rt->thread_waits.begun, 1);
    rsci_event_then(rt, event, &blocked.waiter);
    rsci_semaphore_wait(&blocked.fired);
    rsci_counter_add_shared(&rt->thread_waits.ended, 1);
    sem_destroy(&blocked.fired);
    waking.since = blocked.woken;
    rsci_cause_enter(rsci_cause_pass(rt->profiler, waking), RSC_STAGE_PROGRAM, RSC_NO_KIND, 0);
    return rsci_outcome_status(blocked.waiter.outcome);
}

rsc_status rsc_rt_test(rsc_rt *rt, rsc_event event)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(rsci_event_check(rt, event));
    return rsci_outcome_status(rsci_event_await(rt, event, NULL));
}

rsc_status rsci_event_wait(rsc_rt *rt, rsc_event event, const void *place)
{
    rsc_status status = rsc_rt_test(rt, event);
    if (status != RSC_ERR_NOT_YET)
        return status;
    if (rsci_worker_recorder())
        return RSCI_FAIL(RSC_ERR_STATE, "a message handler or work item may not wait for an event");
    struct rsci_runner *runner = rsci_current_runner();
    /* To another runtime in the same process, a task is just one of the program's threads. */
    bool is_our_task = runner && runner->processor->rt == rt;
    return is_our_task ? rsci_runner_block(runner, event, place) : block_thread(rt, event, place);
}

rsc_status rsc_rt_wait(rsc_rt *rt, rsc_event event)
{
    RSCI_REQUIRE_STARTED(rt);
    return rsci_event_wait(rt, event, __builtin_return_address(0));
}
