/* Subscribes to the whole job's worker time, and to a region and a counter of its own.
 *
 *     mpirun -n 3 --bind-to none subscribe */
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include <rscope/annotations.h>
#include <rscope/runtime.h>

#include "examples/usage.h"

enum {
    WINDOW_MS = 100,
    RESPONSES = 5,
    STEP_US = 5000
};

static rsc_region *stepping;
static rsc_counter *steps;
static atomic_uint responses_read;

static int32_t step(const struct rsc_rt_task *task)
{
    (void)task;
    uint64_t begun = rsc_region_begin(stepping);
    usleep(STEP_US);
    rsc_region_end(stepping, begun);
    rsc_counter_add(steps, 1);
    return 0;
}

static int32_t print_window(const struct rsc_rt_task *task)
{
    struct rsc_response_info info;
    struct rsc_worker_time time;
    struct rsc_activity region = {0}; /* it has no row in a window without a pass */
    struct rsc_counter_value counter;
    uint32_t regions;
    MUST(rsc_response_info_get(task->args, &info, sizeof info));
    MUST(rsc_response_get(task->args, RSC_WORKER_TIME, 0, &time, sizeof time));
    MUST(rsc_response_get(task->args, RSC_COUNTERS, 0, &counter, sizeof counter));
    MUST(rsc_response_rows(task->args, RSC_REGIONS, &regions, NULL));
    if (regions > 0)
        MUST(rsc_response_get(task->args, RSC_REGIONS, 0, &region, sizeof region));

    printf("response %" PRIu64 ": %" PRIu64 " workers were busy for %.2f of %.0f ms; %.0f ms of"
           " stepping, %" PRId64 " steps so far",
           info.number, time.workers, (double)time.busy_ns / 1e6, (double)time.wall_ns / 1e6,
           (double)region.total_ns / 1e6, counter.value);
    if (info.merged > 0)
        printf(" (%" PRIu64 " windows merged)", info.merged + 1);
    puts(info.is_final ? " (final)" : "");

    if (info.number == 1) /* falls behind, to show what happens then */
        usleep(4 * WINDOW_MS * 1000);
    atomic_fetch_add(&responses_read, 1);
    return 0;
}

static void run(rsc_rt *rt, uint32_t step_task, uint32_t print_task)
{
    rsc_ticket ticket;
    MUST(rsc_ask(rsc_rt_profiler(rt),
                 &RSC_REQUEST(RSC_MEASURE(RSC_WORKER_TIME, RSC_REGIONS, RSC_COUNTERS),
                              .subject = RSC_SUBJECT_JOB, .window = RSC_WINDOW_EVERY,
                              .window_ns = WINDOW_MS * UINT64_C(1000000),
                              .processor = rsc_rt_processor(rt, 0, RSC_PROCESSOR_UTILITY, 0),
                              .task = print_task),
                 &ticket));
    uint32_t spawned = 0;
    while (atomic_load(&responses_read) < RESPONSES) {
        rsc_event done;
        uint32_t node = spawned++ % rsc_rt_nodes(rt);
        MUST(rsc_rt_spawn(rt, rsc_rt_processor(rt, node, RSC_PROCESSOR_CPU, 0), step_task,
                          RSC_NO_BYTES, NULL, &done));
        MUST(rsc_rt_wait(rt, done));
    }
    printf("ending the subscription after %u steps\n", spawned);
    MUST(rsc_request_end(rsc_rt_profiler(rt), ticket));
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t step_task, print_task;
    MUST_PARSE(rsc_rt_create(&argc, argv, &rt));
    if (has_stray_argument(argc, argv)) {
        MUST(rsc_rt_shutdown(rt));
        return BAD_USAGE;
    }
    MUST(rsc_region_create(rsc_rt_profiler(rt), "stepping", NULL, &stepping));
    MUST(rsc_counter_create(rsc_rt_profiler(rt), "steps", &steps));
    MUST(rsc_rt_register_task(rt, "step", step, NULL, &step_task));
    MUST(rsc_rt_register_task(rt, "print", print_window, NULL, &print_task));
    MUST(rsc_rt_start(rt));
    if (rsc_rt_node(rt) == 0)
        run(rt, step_task, print_task);
    MUST(rsc_rt_shutdown(rt)); /* runs the final response */
    return EXIT_SUCCESS;
}
