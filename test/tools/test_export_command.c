/* What `rscope export` does alike for every format: names, options, refusals and its result. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "test/tools/sample_job.h"

#define EXPORT(...) RSCOPE("export", FORGED_LOGS, __VA_ARGS__)
#define DEFAULT_NAME "solver-abc1230000000001"

static const struct {
    const char *name;
    const char *output;
} formats[] = {
    {"legion-prof", DEFAULT_NAME "-legion-prof"},
    {"perfetto", DEFAULT_NAME ".pftrace"},
    {"cali", DEFAULT_NAME ".cali"},
    {"hatchet", DEFAULT_NAME ".json"},
    {"tau", DEFAULT_NAME "-tau"},
};

static void set_up(void)
{
    sample_job(3, RSC_LEVEL_BINNED);
}

static const char *listing(const char *directory)
{
    return RUN("ls", "-A", directory).out;
}

static ino_t inode_of(const char *path)
{
    struct stat found;
    ck_assert_int_eq(stat(path, &found), 0);
    return found.st_ino;
}

START_TEST(only_force_replaces_an_earlier_export)
{
    struct command export = EXPORT("--to", formats[_i].name);
    ck_assert_exits(export, 0);
    ino_t first = inode_of(formats[_i].output);
    const char *files = listing(".");

    export = EXPORT("--to", formats[_i].name);
    ck_assert_exits(export, 2);
    ck_assert_contains(export.err, "exists; give --force");
    ck_assert_uint_eq(inode_of(formats[_i].output), first);

    export = EXPORT("--to", formats[_i].name, "--force");
    ck_assert_exits(export, 0);
    ck_assert_uint_ne(inode_of(formats[_i].output), first);
    ck_assert_str_eq(listing("."), files);
}

START_TEST(a_directory_collects_runs)
{
    struct forge newer = forge_begin(FORGED_RUN + 0x10, 0, 1, RSC_LEVEL_BINNED);
    forge_save(&newer, RSCI_SECOND);
    ck_assert_int_eq(EXPORT("--to", "cali", "-o", "runs/").status, 0);
    ck_assert_int_eq(EXPORT("--to", "cali", "-o", "runs", "--run", "abc1230000000001").status, 0);
    ck_assert_str_eq(listing("runs"), DEFAULT_NAME ".cali\nsolver-abc1230000000011.cali\n");
}

START_TEST(the_command_for_the_viewer_can_be_pasted_into_a_shell)
{
    struct command export = EXPORT("--to", "legion-prof", "-o", "./it's $(touch spoilt) *");
    ck_assert_exits(export, 0);
    const char *command = strstr(export.out, "legion_prof view");
    ck_assert_ptr_nonnull(command);
    struct command pasted = RUN("sh", "-c", "legion_prof() { ls \"$4\"; }; eval \"$0\"", command);
    ck_assert_str_eq(pasted.out, "./it's $(touch spoilt) */node-2.gz\n");
}

START_TEST(the_result_says_what_was_chosen)
{
    struct command export = EXPORT("--to", "perfetto", "-o", "out", "--nodes", "0,2", "--from",
                                   "200ms", "--until", "1min", "--json");
    ck_assert_exits(export, 0);
    json_t *result = json_loads(export.out, 0, NULL);
    assert_json_at(result, "path", "'out'");
    assert_json_at(result, "nodes", "[0,2]");
    assert_json_at(result, "start_ns", "200000000");
    assert_json_at(result, "end_ns", "1000000000");
    assert_json_at(result, "runs.0.complete", "true");
    struct stat found;
    ck_assert_int_eq(stat("out", &found), 0);
    ck_assert_int_eq(json_integer_value(json_at(result, "bytes")), found.st_size);
    json_decref(result);
}

static const struct {
    const char *option;
    const char *value;
    const char *says;
} mistakes[] = {
    {"--from", "soon", "--from needs a time"},
    {"--from", "2s", "the window holds nothing of the run"},
    {"--nodes", "2-3", "its last is 2"},
    {"--nodes", "", "--nodes takes nodes such as"},
    {"--reader", "25.06", "--reader does not apply to perfetto"},
    {"-o", "-", "-o needs the path"},
};

START_TEST(a_mistake_is_named_and_writes_nothing)
{
    struct command export = EXPORT("--to", "perfetto", mistakes[_i].option, mistakes[_i].value);
    ck_assert_exits(export, 2);
    ck_assert_contains(export.err, mistakes[_i].says);
    ck_assert_str_eq(listing("."), FORGED_LOGS "\n");
}

START_TEST(progress_shows_on_a_terminal)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    struct command export =
        command_start(WORDS("sh", "-c", "exec \"$0\" export logs --to \"$1\" 2>\"$2\"",
                            built_path("bin/rscope"), formats[_i].name, ptsname(terminal)));
    /* Reading fails once the command has closed its end. */
    static char shown[65536];
    size_t length = 0;
    for (ssize_t got; (got = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)got;
    close(terminal);
    ck_assert_int_eq(command_finish(export).status, 0);
    ck_assert_contains(shown, "\rWriting  [");
    ck_assert_contains(shown, "       \r");
}

SUITE(export_command)
{
    TCase *tests = add_case(suite, "command");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, only_force_replaces_an_earlier_export, 0, RSCI_COUNT_OF(formats));
    tcase_add_test(tests, a_directory_collects_runs);
    tcase_add_test(tests, the_command_for_the_viewer_can_be_pasted_into_a_shell);
    tcase_add_test(tests, the_result_says_what_was_chosen);
    tcase_add_loop_test(tests, a_mistake_is_named_and_writes_nothing, 0, RSCI_COUNT_OF(mistakes));
    tcase_add_loop_test(tests, progress_shows_on_a_terminal, 0, RSCI_COUNT_OF(formats));
}
