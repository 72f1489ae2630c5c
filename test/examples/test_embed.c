#include <unistd.h>

#include "test/examples/output.h"
#include "test/tools/forge.h"

#define EMBED built_path("examples/embed")

/* Each of the 100 jobs sleeps for 1 ms, and the last waits for 98 of them on two workers. */
static void assert_both_responses(struct command run)
{
    ck_assert_exits(run, 0);
    ck_assert_double_ge(number_after(run.out, "the last job queued for "), 48);
    ck_assert_double_ge(number_after(run.out, " and ran for "), 0.9);
    ck_assert_contains(run.out, "the workers ran 'job' 100 times");
    ck_assert_double_gt(number_after(run.out, "were busy for "), 0);
}

START_TEST(responses_need_no_flag_and_leave_no_log)
{
    assert_both_responses(RUN(EMBED));
    ck_assert_int_ne(access("rscope-embed", F_OK), 0);
}
END_TEST

static const char *const profile_flags[] = {"-prof", "-prof=trace"};

START_TEST(the_report_tells_the_same)
{
    assert_both_responses(RUN(EMBED, profile_flags[_i]));
    json_t *report = forged_report("rscope-embed");
    assert_json_at(report, "run.complete", "true");
    assert_json_at(report, "bgwork.kinds.0.name", "'job'");
    assert_json_at(report, "bgwork.kinds.0.count", "100");
    assert_json_at(report, "audit.requests", "2");
    assert_json_at(report, "audit.responses", "2");
    assert_json_at(report, "audit.records_lost", "0");
    ck_assert_contains(forged_screen("rscope-embed"), "2 workers were busy");
}
END_TEST

START_TEST(it_loads_the_profiler_without_the_runtime)
{
    struct command libraries = RUN("ldd", EMBED);
    ck_assert_exits(libraries, 0);
    ck_assert_contains(libraries.out, "librscope.so");
    static const char *const unwanted[] = {"librscope-rt", "libucp", "libpmix", "libhwloc"};
    for (size_t i = 0; i < RSCI_COUNT_OF(unwanted); i++)
        ck_assert_msg(!strstr(libraries.out, unwanted[i]), "it loads %s", unwanted[i]);
}
END_TEST

SUITE(embed)
{
    TCase *embed = add_case(suite, "embed");
    tcase_add_test(embed, responses_need_no_flag_and_leave_no_log);
    tcase_add_loop_test(embed, the_report_tells_the_same, 0, RSCI_COUNT_OF(profile_flags));
    tcase_add_test(embed, it_loads_the_profiler_without_the_runtime);
}
