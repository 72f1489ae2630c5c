/* `rscope run` by itself. test/interop/realm gives it real programs. */
#include "test/tools/forge.h"

static const struct {
    const char *words[4];
    int status;
    const char *says;
} refusals[] = {
    {{NULL}, 2, "name a program"},
    {{"-prof", "--"}, 2, "name a program"},
    {{"-prof", "./app"}, 2, "'./app' is no -prof flag; the program goes after --"},
    {{"-prof:levl", "trace", "--", "true"}, 2, "-prof:level"},
    {{"--", "./nothing"}, 1, "cannot run ./nothing: No such file"},
};

START_TEST(refusal_names_its_cause)
{
    const char *const *words = refusals[_i].words;
    struct command command = RSCOPE("run", words[0], words[1], words[2], words[3]);
    ck_assert_exits(command, refusals[_i].status);
    ck_assert_contains(command.err, refusals[_i].says);
}

START_TEST(help_runs_nothing)
{
    struct command command = RSCOPE("run", _i ? "-prof:help" : "--help", "--", "false");
    ck_assert_exits(command, 0);
    ck_assert_contains(command.out, _i ? "-prof:interval" : "  run ");
}

SUITE(run)
{
    TCase *tests = add_case(suite, "usage");
    tcase_add_loop_test(tests, refusal_names_its_cause, 0, RSCI_COUNT_OF(refusals));
    tcase_add_loop_test(tests, help_runs_nothing, 0, 2);
}
