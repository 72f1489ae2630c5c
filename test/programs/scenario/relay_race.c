/* One chain of causes through every part of the runtime. Needs two nodes and -ll:credit 1K. */
#include <string.h>
#include <unistd.h>

#include "test/programs/scenario/scenario.h"

enum {
    BATONS = 4,
    BYSTANDERS = 20, /* more waiters than fire at once */
    LEG_US = 60000   /* in which all others get to where they wait */
};

struct baton {
    struct rsc_rt_barrier finish_line;
    int number;
    char ballast[KIB];
};

static rsc_event handed_over;

static uint32_t hand_over(rsc_rt_work *work, void *user)
{
    (void)work;
    (void)user;
    usleep(LEG_US);
    OK(rsc_rt_trigger(rt, handed_over, RSC_NO_EVENT));
    return RSC_RT_WORK_MOVED;
}

MESSAGE(baton)
{
    struct baton got;
    memcpy(&got, message->payload.data, sizeof got);
    usleep(LEG_US);
    if (got.number < BATONS)
        return;
    handed_over = user_event();
    for (int i = 0; i < BYSTANDERS; i++)
        OK(rsc_rt_trigger(rt, user_event(), handed_over));
    OK(rsc_rt_barrier_arrive(rt, got.finish_line, 1, handed_over, RSC_NO_BYTES));
    rsc_rt_work *work;
    OK(rsc_rt_work_create(rt, "hand over", hand_over, NULL, RSC_RT_ANY_NUMA, &work));
    OK(rsc_rt_work_activate(work));
}

TASK(runner)
{
    (void)task;
    struct baton next = {0};
    OK(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = 1, .name = "finish line"),
                             &next.finish_line));
    while (next.number++ < BATONS)
        OK(rsc_rt_send(rt, 1, baton, RSC_BYTES(next)));
    OK(rsc_rt_wait(rt, next.finish_line.event));
    return 0;
}

SCENARIO(relay_race)
{
    if (me != 0)
        return;
    rsc_event done;
    OK(rsc_rt_spawn(rt, cpu_of(0), runner, RSC_NO_BYTES, NULL, &done));
    OK(rsc_rt_wait(rt, done));
}
