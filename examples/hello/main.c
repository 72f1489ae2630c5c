/* The smallest whole program: node 0 runs a task on every node. */
#include <stdio.h>

#include <rscope/runtime.h>

static int32_t greet(const struct rsc_rt_task *task)
{
    printf("hello from node %u\n", rsc_rt_node(task->rt));
    return 0;
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t task;
    rsc_status status = rsc_rt_create(&argc, argv, &rt);
    if (status != RSC_OK)
        return status != RSC_HELP_SHOWN;
    status = rsc_rt_register_task(rt, "greet", greet, NULL, &task);
    if (status == RSC_OK)
        status = rsc_rt_start(rt);
    for (uint32_t node = 0; status == RSC_OK && rsc_rt_node(rt) == 0 && node < rsc_rt_nodes(rt);
         node++)
        status = rsc_rt_spawn(rt, rsc_rt_processor(rt, node, RSC_PROCESSOR_CPU, 0), task,
                              RSC_NO_BYTES, NULL, NULL);
    return rsc_rt_shutdown(rt) != RSC_OK || status != RSC_OK;
}
