/* A job whose tasks, work items, handlers and regions test_nvtx.py knows. Each node runs the same
 * script, and pings the next. */
#include <rscope/annotations.h>
#include <rscope/runtime.h>

#include "examples/must.h"

enum {
    INNER_TASKS = 3,
    PINGS = 5
};

static uint32_t inner_task;
static rsc_region *phase;
static rsc_event chore_done;

static int32_t inner(const struct rsc_rt_task *task)
{
    (void)task;
    return 0;
}

/* Its children need its processor, so it blocks for each. */
static int32_t outer(const struct rsc_rt_task *task)
{
    uint64_t begun = rsc_region_begin(phase);
    for (int i = 0; i < INNER_TASKS; i++) {
        rsc_event done;
        MUST(rsc_rt_spawn(task->rt, task->processor, inner_task, RSC_NO_BYTES, NULL, &done));
        MUST(rsc_rt_wait(task->rt, done));
    }
    rsc_region_end(phase, begun);
    return 0;
}

static void on_ping(const struct rsc_rt_message *message)
{
    (void)message;
}

static uint32_t do_chore(rsc_rt_work *work, void *rt)
{
    (void)work;
    MUST(rsc_rt_trigger(rt, chore_done, RSC_NO_EVENT));
    return RSC_RT_WORK_MOVED;
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t outer_task;
    uint32_t ping;
    rsc_rt_work *chore;
    MUST(rsc_rt_create(&argc, argv, &rt));
    MUST(rsc_rt_register_task(rt, "outer", outer, NULL, &outer_task));
    MUST(rsc_rt_register_task(rt, "a=>b, \"\u03bb\"\n", inner, NULL, &inner_task));
    MUST(rsc_rt_register_message(rt, "ping", on_ping, NULL, &ping));
    MUST(rsc_rt_work_create(rt, "chore", do_chore, rt, RSC_RT_ANY_NUMA, &chore));
    MUST(rsc_region_create(rsc_rt_profiler(rt), "phase", NULL, &phase));
    MUST(rsc_rt_start(rt));

    uint32_t node = rsc_rt_node(rt);
    rsc_event done;
    MUST(rsc_rt_spawn(rt, rsc_rt_processor(rt, node, RSC_PROCESSOR_CPU, 0), outer_task,
                      RSC_NO_BYTES, NULL, &done));
    MUST(rsc_rt_wait(rt, done));
    for (int i = 0; i < PINGS; i++)
        MUST(rsc_rt_send(rt, (node + 1) % rsc_rt_nodes(rt), ping, RSC_NO_BYTES));
    MUST(rsc_rt_user_event_create(rt, &chore_done));
    MUST(rsc_rt_work_activate(chore));
    MUST(rsc_rt_wait(rt, chore_done));
    MUST(rsc_rt_shutdown(rt));
    return EXIT_SUCCESS;
}
