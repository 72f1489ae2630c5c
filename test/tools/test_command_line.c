#include "test/tools/sample_job.h"

static const struct {
    const char *words[4];
    int status;
    const char *says;
} refusals[] = {
    {{NULL}, 2, "Usage: rscope"},
    {{"reprot", "logs"}, 2, "unknown command 'reprot'; try 'rscope report'"},
    {{"report"}, 2, "name the directory"},
    {{"report", "logs", "more"}, 2, "got 'more' too"},
    {{"dump", "logs", "--jsn"}, 2, "unknown option '--jsn'"},
    {{"dump", "logs", "--run=a", "--run=b"}, 2, "--run b is one more"},
    {{"dump", "logs", "nowhere"}, 1, "cannot read nowhere"},
    {{"dump", "logs", "--run"}, 2, "--run needs"},
    {{"dump", "logs", "--run=xyz"}, 2, "not 'xyz'"},
    {{"report", "logs", "--run", "abc"}, 2, "more than one run"},
    {{"report", "logs", "--run", "f"}, 1, "no run in logs has an id that starts with 'f'"},
    {{"report", "logs", "--run=a", "--run=b"}, 2, "--run b is one more"},
    {{"report", "logs", "--threshold=5%"}, 2, "unknown option '--threshold=5%'"},
    {{"diff", "logs"}, 2, "name it twice"},
    {{"diff", "logs", "logs", "more"}, 2, "expected two directories"},
    {{"diff", "logs", "logs", "--threshold=0.05"}, 2, "such as 5%, not '0.05'"},
    {{"diff", "logs", "logs", "--threshold=-1%"}, 2, "not '-1%'"},
    {{"diff", "logs", "logs", "--threshold=1.2.3%"}, 2, "not '1.2.3%'"},
    {{"diff", "logs", "logs", "--threshold"}, 2, "--threshold needs"},
    {{"diff", "nowhere", "logs"}, 1, "cannot read nowhere"},
    {{"report", "nowhere"}, 1, "cannot read nowhere: No such file"},
    {{"report", "."}, 1, "no usable log in .; a program writes them when given -prof"},
    {{"report", "/dev/null"}, 1, "not a regular file"},
};

/* The newer run has the older file. */
static void save_two_runs(void)
{
    struct forge newer = forge_begin(0xabcf000000000000U, 0, 1, RSC_LEVEL_SUMMARY);
    forge_save(&newer, RSCI_SECOND);
    sample_job(3, RSC_LEVEL_BINNED);
}

START_TEST(refusal_names_its_cause)
{
    const char *const *words = refusals[_i].words;
    struct command command = RSCOPE(words[0], words[1], words[2], words[3]);
    ck_assert_exits(command, refusals[_i].status);
    ck_assert_contains(command.err, refusals[_i].says);
    ck_assert_str_eq(command.out, "");
}
END_TEST

START_TEST(help_and_version_go_to_standard_output)
{
    struct command asked[] = {RSCOPE("help"), RSCOPE("--help"), RSCOPE("dump", "-h")};
    for (size_t i = 0; i < RSCI_COUNT_OF(asked); i++) {
        ck_assert_exits(asked[i], 0);
        ck_assert_contains(asked[i].out, "  report ");
    }
    ck_assert_str_eq(RSCOPE("--version").out, "rscope " RSC_VERSION "\n");
}
END_TEST

START_TEST(newest_run_is_read_unless_another_is_named)
{
    struct command newest = RSCOPE("report", FORGED_LOGS);
    ck_assert_contains(newest.out, "1 node on 1 host");
    ck_assert_str_eq(newest.err, "rscope: logs holds 2 runs; reading the newest, abcf000000000000 "
                                 "(--run ID picks another)\n");
    struct command named = RSCOPE("report", "--run", "ABC1", FORGED_LOGS);
    ck_assert_contains(named.out, "3 nodes on 2 hosts");
    ck_assert_str_eq(named.err, "");
}
END_TEST

START_TEST(runs_in_one_file_are_told_apart)
{
    ck_assert_int_eq(RUN("sh", "-c", "cat logs/* >'all in one'").status, 0);
    ck_assert_contains(RSCOPE("report", "all in one", "--run=abc1").out,
                       "390 messages sent, all handled");
    assert_json_at(forged_report("all in one"), "run.id", "'abcf000000000000'");
}
END_TEST

START_TEST(failed_write_is_an_error)
{
    struct command command = RUN("sh", "-c", "exec \"$0\" $1 logs >/dev/full",
                                 built_path("bin/rscope"), _i ? "dump" : "report");
    ck_assert_exits(command, 1);
    ck_assert_contains(command.err, "cannot write to standard output");
}
END_TEST

SUITE(command_line)
{
    TCase *usage = add_case(suite, "usage");
    tcase_add_checked_fixture(usage, save_two_runs, NULL);
    tcase_add_loop_test(usage, refusal_names_its_cause, 0, RSCI_COUNT_OF(refusals));
    tcase_add_test(usage, help_and_version_go_to_standard_output);
    tcase_add_test(usage, newest_run_is_read_unless_another_is_named);
    tcase_add_test(usage, runs_in_one_file_are_told_apart);
    tcase_add_loop_test(usage, failed_write_is_an_error, 0, 2);
}
