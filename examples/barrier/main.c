/* Asks who arrived last at each generation of a barrier.
 *
 *     mpirun -n 3 --bind-to none barrier */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <rscope/runtime.h>

#include "examples/usage.h"

enum {
    GENERATIONS = 4,
    WORK_US = 20000
};

static int32_t work_and_arrive(const struct rsc_rt_task *task)
{
    const struct rsc_rt_barrier *barrier = task->args.data;
    usleep(WORK_US);
    MUST(rsc_rt_barrier_arrive(task->rt, *barrier, 1, RSC_NO_EVENT, RSC_NO_BYTES));
    return 0;
}

static int32_t print_last(const struct rsc_rt_task *task)
{
    struct rsc_response_info info;
    struct rsc_barrier_generation facts;
    uint32_t generation;
    MUST(rsc_response_info_get(task->args, &info, sizeof info));
    MUST(rsc_response_get(task->args, RSC_BARRIER_GENERATION, 0, &facts, sizeof facts));
    if (!facts.last_arrived.present)
        return 0; /* nobody arrived before the job ended */
    memcpy(&generation, info.payload.data, sizeof generation);
    printf("generation %u: node %" PRIu64 " was last, %.1f ms after the first\n", generation,
           facts.last_node, (double)(facts.last_arrived.ns - facts.first_arrived.ns) / 1e6);
    return 0;
}

static void run(rsc_rt *rt, uint32_t work_task, uint32_t print_task)
{
    uint32_t nodes = rsc_rt_nodes(rt);
    struct rsc_rt_barrier barrier;
    MUST(rsc_rt_barrier_create(rt,
                               &RSC_RT_BARRIER_OPTIONS(.name = "relay", .arrivals = nodes,
                                                       .flags = RSC_RT_BARRIER_PROFILED),
                               &barrier));
    for (uint32_t generation = 1; generation <= GENERATIONS; generation++) {
        MUST(rsc_ask(rsc_rt_profiler(rt),
                     &RSC_REQUEST(RSC_MEASURE(RSC_BARRIER_GENERATION),
                                  .subject = RSC_SUBJECT_BARRIER, .barrier = barrier.event,
                                  .processor = rsc_rt_processor(rt, 0, RSC_PROCESSOR_CPU, 0),
                                  .task = print_task, .payload = RSC_BYTES(generation)),
                     NULL));

        /* The nodes work one after another, and a different one starts each time. */
        rsc_event previous = RSC_NO_EVENT;
        for (uint32_t i = 0; i < nodes; i++)
            MUST(rsc_rt_spawn(
                rt, rsc_rt_processor(rt, (generation + i) % nodes, RSC_PROCESSOR_CPU, 0), work_task,
                RSC_BYTES(barrier), &RSC_RT_LAUNCH(.after = previous), &previous));
        MUST(rsc_rt_wait(rt, barrier.event));
        MUST(rsc_rt_barrier_advance(&barrier));
    }
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t work_task, print_task;
    MUST_PARSE(rsc_rt_create(&argc, argv, &rt));
    if (has_stray_argument(argc, argv)) {
        MUST(rsc_rt_shutdown(rt));
        return BAD_USAGE;
    }
    MUST(rsc_rt_register_task(rt, "work", work_and_arrive, NULL, &work_task));
    MUST(rsc_rt_register_task(rt, "print", print_last, NULL, &print_task));
    MUST(rsc_rt_start(rt));
    if (rsc_rt_node(rt) == 0)
        run(rt, work_task, print_task);
    MUST(rsc_rt_shutdown(rt)); /* runs the responses that are still owed */
    return EXIT_SUCCESS;
}
