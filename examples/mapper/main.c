/* Node 0 places tasks by how busy each node's workers are, and so avoids a node with a fault.
 *
 *     mpirun -n 4 --bind-to none mapper -ll:bgwork 1 --fault 2 [--policy round-robin] */
#include <string.h>

#include <rscope/snapshot.h>

#include "examples/mapper/policy.h"
#include "examples/mapper/workload.h"
#include "examples/usage.h"

#define NO_NODE UINT32_MAX

enum {
    LONGEST_BLOCK_MS = 1000,
    MOST_TASKS = 10000000
};

struct settings {
    bool by_snapshot;
    uint32_t faulty_node;
    uint32_t block_ms;
    uint32_t tasks;
};

static bool parse_option(const char *name, const char *value, uint32_t nodes,
                         struct settings *settings)
{
    if (strcmp(name, "--policy") == 0) {
        settings->by_snapshot = strcmp(value, "snapshot") == 0;
        return settings->by_snapshot || strcmp(value, "round-robin") == 0;
    }
    if (strcmp(name, "--fault") == 0)
        return parse_count(value, 0, nodes - 1, &settings->faulty_node);
    if (strcmp(name, "--block-ms") == 0)
        return parse_count(value, 1, LONGEST_BLOCK_MS, &settings->block_ms);
    return strcmp(name, "--tasks") == 0 && parse_count(value, 1, MOST_TASKS, &settings->tasks);
}

static bool parse(int argc, char **argv, const rsc_rt *rt, struct settings *settings)
{
    *settings = (struct settings){
        .by_snapshot = true, .faulty_node = NO_NODE, .block_ms = 50, .tasks = 1000};
    for (int i = 1; i < argc; i += 2) {
        const char *value = i + 1 < argc ? argv[i + 1] : "";
        if (parse_option(argv[i], value, rsc_rt_nodes(rt), settings))
            continue;
        if (rsc_rt_node(rt) == 0)
            fprintf(
                stderr,
                "mapper: cannot use '%s %s'\n"
                "usage: mapper [--policy snapshot|round-robin] [--fault 0..%u] [--block-ms 1..%d]\n"
                "              [--tasks 1..%d] [-prof:help] [-ll:help]\n",
                argv[i], value, rsc_rt_nodes(rt) - 1, LONGEST_BLOCK_MS, MOST_TASKS);
        return false;
    }
    return true;
}

/* The time runs from before the watch begins, so it includes the tasks that are placed blind. */
static bool place_all(rsc_rt *rt, struct workload *workload, struct settings settings)
{
    rsc_profiler *profiler = rsc_rt_profiler(rt);
    struct mapper mapper = {.profiler = profiler, .nodes = rsc_rt_nodes(rt)};
    mapper.credit = must_allocate(mapper.nodes, sizeof *mapper.credit);
    workload_init(workload, settings.tasks);

    int64_t start_ns = rsc_job_time_ns(profiler);
    if (settings.by_snapshot)
        MUST(rsc_watch(profiler, RSC_ALL_NODES));
    for (uint32_t task = 0; task < settings.tasks; task++) {
        workload_await_room(workload);
        workload_spawn(workload, task,
                       settings.by_snapshot ? place_by_snapshot(&mapper)
                                            : place_round_robin(&mapper));
    }
    bool all_ran = workload_finish(workload);
    double seconds = (double)(rsc_job_time_ns(profiler) - start_ns) / 1e9;

    for (uint32_t node = 0; node < mapper.nodes; node++)
        printf("node %u ran %u tasks\n", node, workload->ran_on[node]);
    printf("%s of %u tasks ran once, in %.3f s\n", all_ran ? "each" : "NOT EACH", settings.tasks,
           seconds);
    workload_fini(workload);
    free(mapper.credit);
    return all_ran;
}

int main(int argc, char **argv)
{
    rsc_rt *rt;
    struct settings settings;
    MUST_PARSE(rsc_rt_create(&argc, argv, &rt));
    if (!parse(argc, argv, rt, &settings)) {
        MUST(rsc_rt_shutdown(rt));
        return BAD_USAGE;
    }
    struct workload workload;
    workload_register(&workload, rt);
    MUST(rsc_rt_start(rt));
    if (rsc_rt_node(rt) == settings.faulty_node)
        workload_occupy_worker(&workload, settings.block_ms);
    bool all_ran = rsc_rt_node(rt) != 0 || place_all(rt, &workload, settings);
    MUST(rsc_rt_shutdown(rt));
    return all_ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
