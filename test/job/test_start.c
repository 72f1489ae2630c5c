/* Jobs whose nodes are not alike. */
#include <stdio.h>

#include "test/job/job.h"
#include "test/tools/forge.h"

/* Nodes 0 and 2 run `usual`, and node 1 what follows it. */
#define WITH_ODD_NODE(usual, ...)                                                                 \
    RUN(source_path("scripts/on-loopback"), "-n", "1", scenario_program(), usual, ":", "-n", "1", \
        scenario_program(), __VA_ARGS__, ":", "-n", "1", scenario_program(), usual)

static void assert_all_say(struct command job, const char *refusal, rsc_status status)
{
    char line[128];
    snprintf(line, sizeof line, "%s: %s\n", refusal, rsc_status_text(status));
    ck_assert_exits(job, 0);
    ck_assert_msg(occurrences(job.out, line) == 3 && !strstr(job.out, "UCX"), "%.1500s\n%.2000s",
                  job.out, job.err);
}

START_TEST(unwritable_directory_on_one_node_fails_all)
{
    use_transport(_i);
    struct command job =
        WITH_ODD_NODE("nothing", "nothing", "-prof", "-prof:dir", "/dev/null/logs");
    assert_all_say(job, "not created", RSC_ERR_SYSTEM);
    ck_assert_contains(job.err, "/dev/null/logs");
}

START_TEST(different_registrations_fail_all)
{
    use_transport(_i);
    struct command job = WITH_ODD_NODE("nothing", "extra_task");
    assert_all_say(job, "not started", RSC_ERR_STATE);
    ck_assert_contains(job.err, "node 1 differs from node 0");
}

START_TEST(different_processors_fail_all)
{
    struct command job = WITH_ODD_NODE("nothing", "nothing", "-ll:cpu", "2");
    assert_all_say(job, "not started", RSC_ERR_STATE);
    ck_assert_contains(job.err, "node 1 differs from node 0");
}

START_TEST(node_that_shuts_down_instead_fails_the_start)
{
    assert_all_say(WITH_ODD_NODE("nothing", "no_start"), "not started", RSC_ERR_STATE);
}

START_TEST(one_profiled_node_works_with_the_others)
{
    assert_passed_quietly(
        WITH_ODD_NODE("deferred_arrivals", "deferred_arrivals", "-prof=trace", "-prof:dir", "logs"),
        3);
    assert_json_at(forged_report("logs"), "run.missing_nodes", "[0, 2]");
}

SUITE(job_start)
{
    TCase *start = add_job_case(suite, "start");
    add_test_on_each_transport(start, unwritable_directory_on_one_node_fails_all);
    add_test_on_each_transport(start, different_registrations_fail_all);
    tcase_add_test(start, different_processors_fail_all);
    tcase_add_test(start, node_that_shuts_down_instead_fails_the_start);
    tcase_add_test(start, one_profiled_node_works_with_the_others);
}
