/* Tasks and blocking items sleep instead of computing, so that the nodes behave alike whether or
 * not they share cores. */
#include "examples/mapper/workload.h"

#include <unistd.h>

#include "examples/must.h"

enum {
    TASK_US = 2000,
    IN_FLIGHT_PER_NODE = 4
};

struct assignment {
    uint32_t number;
    rsc_instance scratch;
};

/* A fill is background work, so the task cannot go on until its node has a worker free. */
static int32_t fill_and_compute(const struct rsc_rt_task *task)
{
    const struct workload *workload = task->user;
    const struct assignment *assignment = task->args.data;
    struct rsc_rt_place own = {assignment->scratch, assignment->number * sizeof assignment->number};
    rsc_event filled;
    MUST(rsc_rt_fill(task->rt, own, sizeof assignment->number, RSC_BYTES(assignment->number), NULL,
                     &filled));
    MUST(rsc_rt_wait(task->rt, filled));
    usleep(TASK_US);
    MUST(rsc_rt_send(task->rt, 0, workload->done_message, RSC_BYTES(assignment->number)));
    return 0;
}

static void note_done(const struct rsc_rt_message *message)
{
    struct workload *workload = message->user;
    workload->runs[*(const uint32_t *)message->payload.data]++;
    workload->ran_on[message->source]++;
    sem_post(&workload->room);
}

void workload_register(struct workload *workload, rsc_rt *rt)
{
    *workload = (struct workload){.rt = rt};
    MUST(rsc_rt_register_task(rt, "fill and compute", fill_and_compute, workload, &workload->task));
    MUST(rsc_rt_register_message(rt, "done", note_done, workload, &workload->done_message));
}

static uint32_t block(rsc_rt_work *work, void *user)
{
    (void)work;
    const struct workload *workload = user;
    usleep(workload->block_ms * 1000);
    return RSC_RT_WORK_MOVED | RSC_RT_WORK_AGAIN;
}

void workload_occupy_worker(struct workload *workload, uint32_t block_ms)
{
    workload->block_ms = block_ms;
    rsc_rt_work *work;
    MUST(rsc_rt_work_create(workload->rt, "blocking", block, workload, RSC_RT_ANY_NUMA, &work));
    MUST(rsc_rt_work_activate(work));
}

void workload_init(struct workload *workload, uint32_t tasks)
{
    rsc_rt *rt = workload->rt;
    uint32_t nodes = rsc_rt_nodes(rt);
    workload->tasks = tasks;
    workload->most_in_flight = IN_FLIGHT_PER_NODE * nodes;
    sem_init(&workload->room, 0, workload->most_in_flight);
    workload->scratch = must_allocate(nodes, sizeof *workload->scratch);
    workload->ran_on = must_allocate(nodes, sizeof *workload->ran_on);
    workload->runs = must_allocate(tasks, sizeof *workload->runs);
    for (uint32_t node = 0; node < nodes; node++) {
        rsc_event ready;
        MUST(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, node), tasks * sizeof(uint32_t),
                                    NULL, &workload->scratch[node], &ready));
        MUST(rsc_rt_wait(rt, ready));
    }
}

void workload_fini(struct workload *workload)
{
    free(workload->runs);
    free(workload->ran_on);
    free(workload->scratch);
    sem_destroy(&workload->room);
}

void workload_await_room(struct workload *workload)
{
    while (sem_wait(&workload->room) != 0)
        continue; /* a signal came */
}

void workload_spawn(const struct workload *workload, uint32_t number, uint32_t node)
{
    struct assignment assignment = {number, workload->scratch[node]};
    MUST(rsc_rt_spawn(workload->rt, rsc_rt_processor(workload->rt, node, RSC_PROCESSOR_CPU, 0),
                      workload->task, RSC_BYTES(assignment), NULL, NULL));
}

bool workload_finish(struct workload *workload)
{
    for (uint32_t i = 0; i < workload->most_in_flight; i++)
        workload_await_room(workload);
    for (uint32_t number = 0; number < workload->tasks; number++) {
        if (workload->runs[number] != 1)
            return false;
    }
    return true;
}
