#include <stdio.h>

#include "test/examples/output.h"

#define CLIENT built_path("test/cxx_client")

START_TEST(threads_read_the_snapshot_and_a_response_counts_them)
{
    struct command run = RUN(CLIENT, "snapshots");
    ck_assert_exits(run, 0);
    ck_assert_str_eq(run.out, "4 readers saw the snapshot renewed\n");
}
END_TEST

START_TEST(exceptions_work_after_a_backtrace)
{
    struct command run = RUN(CLIENT, "exceptions");
    ck_assert_exits(run, 0);
    ck_assert_contains(run.out, "launched in ");
    ck_assert_contains(run.out, "fail_and_throw");
    ck_assert_contains(run.out, "the task caught its exception\n");
    ck_assert_contains(run.out, "the launcher caught its exception\n");
}
END_TEST

SUITE(cxx_client)
{
    TCase *client = add_case(suite, "cxx client");
    tcase_add_test(client, threads_read_the_snapshot_and_a_response_counts_them);
    tcase_add_test(client, exceptions_work_after_a_backtrace);
}
