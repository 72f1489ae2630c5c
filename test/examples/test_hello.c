#include <string.h>

#include "test/support/command.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

START_TEST(every_node_greets_before_the_job_ends)
{
    struct command run =
        RUN(source_path("scripts/on-loopback"), "-n", "3", built_path("examples/hello"));
    ck_assert_exits(run, 0);
    ck_assert_contains(run.out, "hello from node 0\n");
    ck_assert_contains(run.out, "hello from node 1\n");
    ck_assert_contains(run.out, "hello from node 2\n");
}

SUITE(hello)
{
    tcase_add_test(add_job_case(suite, "hello job"), every_node_greets_before_the_job_ends);
}
