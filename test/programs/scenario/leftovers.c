/* A shutdown that finds all kinds of things waiting on other nodes. */
#include <stdatomic.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

enum tag {
    WAITING_TASK,
    LAST_WISH,
    WAITING_COPY,
    OPEN_WINDOW
};

static _Atomic uint32_t wishes_granted;

static uint32_t next_node(void)
{
    return (me + 1) % nodes;
}

TASK(grant_wish)
{
    (void)task;
    wishes_granted++;
    return 0;
}

/* What it launches once it has been given up still runs, but can no longer be asked about. */
TASK(wait_in_vain)
{
    EXPECT(rsc_rt_wait(task->rt, *(const rsc_event *)task->args.data), ==, RSC_ERR_SHUTDOWN);
    struct rsc_request request = addressed(RSC_REQUEST(RSC_MEASURE(RSC_OP_STATUS)), me, LAST_WISH);
    EXPECT(rsc_rt_spawn(task->rt, cpu_of(next_node()), grant_wish, RSC_NO_BYTES,
                        &RSC_RT_LAUNCH(.requests = &request, .request_count = 1), NULL),
           ==, RSC_ERR_SHUTDOWN);
    return rsc_rt_spawn(task->rt, cpu_of(next_node()), grant_wish, RSC_NO_BYTES, NULL, NULL);
}

SCENARIO(leftovers)
{
    uint32_t third = (me + 2) % nodes;
    rsc_event never = user_event();
    struct rsc_request request =
        addressed(RSC_REQUEST(RSC_MEASURE(RSC_OP_STATUS)), third, WAITING_TASK);
    rsc_event finish;
    OK(rsc_rt_spawn(rt, cpu_of(next_node()), wait_in_vain, RSC_BYTES(never),
                    &RSC_RT_LAUNCH(.requests = &request, .request_count = 1), &finish));

    struct rsc_rt_place source = {0};
    struct rsc_rt_place target = {0};
    OK(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, next_node()), KIB, NULL,
                              &source.instance, NULL));
    OK(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, third), KIB, NULL, &target.instance,
                              NULL));
    request = addressed(request, third, WAITING_COPY);
    OK(rsc_rt_copy(rt, target, source, KIB,
                   &RSC_RT_LAUNCH(.after = never, .requests = &request, .request_count = 1),
                   &finish));

    struct rsc_rt_barrier own;
    struct rsc_rt_barrier theirs;
    OK(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = 1), &own));
    post(next_node(), RSC_BYTES(own));
    FETCH((me + nodes - 1) % nodes, theirs);
    OK(rsc_rt_barrier_arrive(rt, theirs, 1, finish, RSC_NO_BYTES));
    OK(rsc_rt_trigger(rt, user_event(), theirs.event));

    request = addressed(RSC_REQUEST(RSC_MEASURE(RSC_WORKER_TIME), .subject = RSC_SUBJECT_NODE,
                                    .node = next_node(), .window = RSC_WINDOW_NEXT,
                                    .window_ns = 1000000 * MS),
                        third, OPEN_WINDOW);
    OK(rsc_ask(rsc_rt_profiler(rt), &request, NULL));

    shut_down();
    EXPECT(wishes_granted, ==, 1);
    EXPECT(has_response(LAST_WISH), ==, false);
    EXPECT(info_of(await_response(WAITING_TASK)).outcome, ==, RSC_ANSWERED);
    EXPECT(info_of(await_response(WAITING_COPY)).outcome, ==, RSC_UNFINISHED);
    EXPECT(info_of(await_response(OPEN_WINDOW)).outcome, ==, RSC_UNFINISHED);
}
