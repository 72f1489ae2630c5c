#include <stdio.h>

#include <rscope/snapshot.h>

#include "examples/mapper/policy.h"
#include "test/examples/output.h"
#include "test/sim/job.h"

#define MAPPER built_path("examples/mapper")
#define JOB(...) ON_NODES("3", MAPPER, "-ll:bgwork", "1", __VA_ARGS__)

enum {
    NODES = 3,
    TASKS = 300
};

/* ---- The policy, on simulated nodes with one worker each ---- */

static rsc_recorder *workers[NODES];

static void start_watching(void)
{
    sim_start(NODES, "");
    for (uint32_t node = 0; node < NODES; node++)
        workers[node] = sim_recorder(node, RSC_ROLE_WORKER);
    ck_assert_ok(rsc_watch(sim_profiler(0), RSC_ALL_NODES));
}

static void occupy(uint32_t node)
{
    rsc_probe_wake(workers[node]);
    rsc_probe_begin(workers[node], sim_kind(node, RSC_KIND_WORK, "blocking", RSC_NO_KIND), 0);
}

static void assert_placed(const int expected[NODES])
{
    struct mapper mapper = {sim_profiler(0), NODES, .credit = (double[NODES]){0}};
    int placed[NODES] = {0};
    for (int task = 0; task < TASKS; task++)
        placed[place_by_snapshot(&mapper)]++;
    for (int node = 0; node < NODES; node++)
        ck_assert_msg(abs(placed[node] - expected[node]) <= 1, "node %d got %d tasks, not %d", node,
                      placed[node], expected[node]);
}

START_TEST(nodes_that_look_alike_take_equal_turns)
{
    const int equal[] = {100, 100, 100};
    start_watching();
    assert_placed(equal); /* unheard */
    sim_run(RSCI_SECOND);
    assert_placed(equal); /* idle */
    for (uint32_t node = 0; node < NODES; node++)
        occupy(node);
    sim_run(RSCI_SECOND);
    assert_placed(equal); /* busy */
}
END_TEST

START_TEST(a_busy_node_is_avoided_until_it_is_free)
{
    start_watching();
    sim_run(RSCI_SECOND);
    occupy(1);
    sim_run(RSCI_SECOND);
    assert_placed((const int[]){149, 2, 149});
    rsc_probe_end(workers[1], true);
    sim_run(RSCI_SECOND);
    assert_placed((const int[]){100, 100, 100});
}
END_TEST

START_TEST(a_node_that_was_idle_and_fell_silent_is_avoided)
{
    start_watching();
    sim_run(RSCI_SECOND);
    sim.nodes[2].stopped = true;
    sim_run(2 * RSCI_SECOND);
    assert_placed((const int[]){149, 149, 2});
    sim.nodes[2].stopped = false;
}
END_TEST

/* ---- The program ---- */

START_TEST(alone_it_runs_every_task)
{
    struct command run = RUN(MAPPER, "--tasks", "20");
    ck_assert_exits(run, 0);
    ck_assert_contains(run.out, "node 0 ran 20 tasks\neach of 20 tasks ran once");
}
END_TEST

static const char *const bad_options[][2] = {{"--policy", "random"}, {"--fault", "1"},
                                             {"--fault", ""},        {"--tasks", "0"},
                                             {"--block-ms", "-1"},   {"--task", "5"}};

START_TEST(a_bad_option_is_named)
{
    struct command run = RUN(MAPPER, bad_options[_i][0], bad_options[_i][1]);
    ck_assert_exits(run, 2);
    ck_assert_contains(run.err, "usage: mapper");
    char complaint[64];
    snprintf(complaint, sizeof complaint, "cannot use '%s %s'", bad_options[_i][0],
             bad_options[_i][1]);
    ck_assert_contains(run.err, complaint);
    ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(round_robin_ignores_the_fault)
{
    struct command run = JOB("--policy", "round-robin", "--fault", "1", "--tasks", "60");
    ck_assert_exits(run, 0);
    ck_assert_contains(run.out, "node 0 ran 20 tasks\nnode 1 ran 20 tasks\nnode 2 ran 20 tasks\n"
                                "each of 60 tasks ran once");
}
END_TEST

/* The tasks sleep for many intervals in all, so on any machine most are placed by figures. */
START_TEST(the_snapshot_steers_tasks_away_from_the_fault)
{
    struct command run = JOB("--fault", "1", "--tasks", "900");
    ck_assert_exits(run, 0);
    ck_assert_contains(run.out, "each of 900 tasks ran once");
    double on_faulty = number_after(run.out, "node 1 ran ");
    ck_assert_double_lt(2 * on_faulty, number_after(run.out, "node 0 ran "));
    ck_assert_double_lt(2 * on_faulty, number_after(run.out, "node 2 ran "));
}
END_TEST

SUITE(mapper)
{
    TCase *policy = sim_add_case(suite, "mapper policy");
    tcase_add_test(policy, nodes_that_look_alike_take_equal_turns);
    tcase_add_test(policy, a_busy_node_is_avoided_until_it_is_free);
    tcase_add_test(policy, a_node_that_was_idle_and_fell_silent_is_avoided);

    TCase *alone = add_case(suite, "mapper alone");
    tcase_add_test(alone, alone_it_runs_every_task);
    tcase_add_loop_test(alone, a_bad_option_is_named, 0, RSCI_COUNT_OF(bad_options));

    TCase *jobs = add_job_case(suite, "mapper jobs");
    tcase_add_test(jobs, round_robin_ignores_the_fault);
    tcase_add_test(jobs, the_snapshot_steers_tasks_away_from_the_fault);
}
