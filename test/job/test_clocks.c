/* Job time in real jobs. The scenario holds each node's bound against the truth. */
#include <sched.h>
#include <stdlib.h>

#include "test/job/job.h"
#include "test/tools/forge.h"

#define TRUE_TIME "true_time", "-prof=trace", "-prof:dir", "logs"
#define AHEAD_BY(seconds) "unshare", "--time", "--monotonic", seconds

static json_int_t audited(const char *key)
{
    return json_integer_value(json_at(json_at(forged_report("logs"), "audit"), key));
}

START_TEST(nodes_of_one_host_share_its_clock)
{
    ck_assert_scenario(10, TRUE_TIME);
    ck_assert_int_gt(audited("clock_error_ns"), 0);
    ck_assert_int_lt(audited("clock_error_ns"), RSCI_US);
    ck_assert_int_eq(audited("receipts_moved"), 0);
}

static long uptime_of(const char *output, const char *label)
{
    ck_assert_contains(output, label);
    return strtol(strstr(output, label) + strlen(label), NULL, 10);
}

START_TEST(job_time_bridges_time_namespaces)
{
    use_transport(_i);
    const char *program = scenario_program();
    struct command job = RUN(source_path("scripts/on-loopback"), "-n", "1", program, TRUE_TIME, ":",
                             "-n", "1", AHEAD_BY("1000"), program, TRUE_TIME, ":", "-n", "1",
                             AHEAD_BY("5000"), program, TRUE_TIME);
    assert_passed_quietly(job, 3);
    ck_assert_int_gt(uptime_of(job.out, "node 2: up ") - uptime_of(job.out, "node 0: up "), 4000);
    ck_assert_int_eq(audited("clock_steps"), 0);
    ck_assert_contains(RSCOPE("dump", "logs").out, " node 2 message ");
}

SUITE(job_clocks)
{
    TCase *clocks = add_job_case(suite, "clocks");
    tcase_add_test(clocks, nodes_of_one_host_share_its_clock);
    if (may_unshare(CLONE_NEWTIME, "time namespaces"))
        add_test_on_each_transport(clocks, job_time_bridges_time_namespaces);
}
