/* Blocking on an event, in a task or on one of the program's own threads. */
#include "runtime/processor/processor.h"
#include "runtime/state.h"

struct blocked_thread {
    struct rsci_waiter waiter;
    sem_t fired;
    rsc_moment woken;
};

static void unblock(rsc_rt *rt, struct rsci_waiter *waiter)
{
    struct blocked_thread *blocked = RSCI_CONTAINER(waiter, struct blocked_thread, waiter);
    blocked->woken = rsci_cause_mark(rt->profiler);
    sem_post(&blocked->fired);
}

static rsc_status block_thread(rsc_rt *rt, rsc_event event)
{
    struct blocked_thread blocked = {.waiter.fire = unblock};
    sem_init(&blocked.fired, 0, 0);
    struct rsc_stretch waking = {.stage = RSC_STAGE_WAKE_UP,
                                 .earlier = rsci_cause_mark(rt->profiler)};
    rsci_event_then(rt, event, &blocked.waiter);
    rsci_semaphore_wait(&blocked.fired);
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

rsc_status rsc_rt_wait(rsc_rt *rt, rsc_event event)
{
    RSCI_REQUIRE_STARTED(rt);
    rsc_status status = rsc_rt_test(rt, event);
    if (status != RSC_ERR_NOT_YET)
        return status;
    if (rsci_worker_recorder())
        return RSCI_FAIL(RSC_ERR_STATE, "a message handler or work item may not wait for an event");
    struct rsci_runner *runner = rsci_current_runner();
    /* To another runtime in the same process, a task is just one of the program's threads. */
    bool is_our_task = runner && runner->processor->rt == rt;
    return is_our_task ? rsci_runner_block(runner, event) : block_thread(rt, event);
}
