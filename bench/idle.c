/* What a job with nothing to do costs. It runs under a launcher. */
#include <math.h>
#include <stdio.h>

#include <rscope/runtime.h>

#include "base/clock.h"
#include "base/thread.h"
#include "bench/bench.h"

#define IDLE_NS (3 * RSCI_SECOND)

enum {
    GOAL_PERCENT = 2
};

/* Node 0's. Each field is written by one handler at a time, for its own sender. */
static double percent_of_node[RSC_MAX_NODES];

static void note_percent(const struct rsc_rt_message *message)
{
    percent_of_node[message->source] = *(const double *)message->payload.data;
}

void show_idle_job(int argc, char **argv)
{
    rsc_rt *rt;
    uint32_t message;
    MUST(rsc_rt_create(&argc, argv, &rt));
    MUST(rsc_rt_register_message(rt, "percent", note_percent, NULL, &message));
    MUST(rsc_rt_start(rt));
    uint32_t nodes = rsc_rt_nodes(rt);
    bool is_first = rsc_rt_node(rt) == 0;

    int64_t start = rsci_monotonic_ns();
    int64_t cpu_start = rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID);
    rsci_pause(IDLE_NS);
    double percent = 100.0 * (double)(rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start) /
                     (double)(rsci_monotonic_ns() - start);
    MUST(rsc_rt_send(rt, 0, message, RSC_BYTES(percent)));
    MUST(rsc_rt_shutdown(rt));
    if (!is_first)
        return;
    for (uint32_t node = 0; node < nodes; node++)
        percent = fmax(percent, percent_of_node[node]);
    printf("idle with -prof, the busiest of %u nodes uses %.2f%% of a core  goal %d: %s\n", nodes,
           percent, GOAL_PERCENT, percent < GOAL_PERCENT ? "met" : "MISSED");
}
