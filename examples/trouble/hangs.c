/* Two jobs that get nowhere, in a ring of three nodes from the faulty one on. */
#include "examples/must.h"
#include "examples/trouble/trouble.h"

enum {
    RING = 3
};

struct hand_over {
    rsc_event awaited;
    rsc_event promised;
};

static uint32_t hand_over_task;
static uint32_t retry;

/* Each waits for the one before it to go first. */
static int32_t hand_over(const struct rsc_rt_task *task)
{
    const struct hand_over *events = task->args.data;
    MUST(rsc_rt_wait(task->rt, events->awaited));
    MUST(rsc_rt_trigger(task->rt, events->promised, RSC_NO_EVENT));
    return 0;
}

/* Each thinks that the next one has what is wanted. */
static void pass_on(const struct rsc_rt_message *message)
{
    const struct job *job = message->user;
    uint32_t place = (job->node + job->nodes - job->faulty) % job->nodes;
    MUST(rsc_rt_send(job->rt, (job->faulty + (place + 1) % RING) % job->nodes, retry,
                     message->payload));
}

void hangs_register(const struct job *job)
{
    MUST(rsc_rt_register_task(job->rt, "hand over", hand_over, NULL, &hand_over_task));
    MUST(rsc_rt_register_message(job->rt, "retry", pass_on, (void *)job, &retry));
}

void hangs_run(const struct job *job)
{
    if (job->node != 0)
        return; /* it serves node 0 from its shutdown */
    rsc_event turns[RING];
    for (int i = 0; i < RING; i++)
        MUST(rsc_rt_user_event_create(job->rt, &turns[i]));
    for (uint32_t i = 0; job->scenario == DEADLOCK && i < RING; i++) {
        struct hand_over events = {turns[i], turns[(i + 1) % RING]};
        MUST(rsc_rt_spawn(job->rt, cpu_of(job, job->faulty + i), hand_over_task, RSC_BYTES(events),
                          NULL, NULL));
    }
    if (job->scenario == LIVELOCK)
        MUST(rsc_rt_send(job->rt, job->faulty, retry, RSC_BYTES(turns[0])));
    MUST(rsc_rt_wait(job->rt, turns[0]));
}
