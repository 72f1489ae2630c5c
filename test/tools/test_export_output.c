/* An export is whole or not there, and replaces only what it was told to. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/tools/sample_job.h"
#include "tools/export/output.h"
#include "tools/load/memory.h"

#define PARTS "part.*"

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void assert_holds(const char *path, const char *text)
{
    char *found = read_file(path);
    ck_assert_str_eq(found, text);
    free(found);
}

static const char *listing(const char *directory)
{
    return RUN("ls", "-A", directory).out;
}

static void make_room(void)
{
    ck_assert_int_eq(mkdir("room", ACCESSPERMS), 0);
}

static void draft(struct rsci_output *output, struct rsci_destination destination)
{
    ck_assert_ok(rsci_output_init(output, &destination));
    FILE *file = rsci_output_open(output, destination.files ? "part.new" : NULL);
    ck_assert_ptr_nonnull(file);
    fputs("new", file);
    rsci_output_close(output, file);
}

static rsc_status finish(struct rsci_output *output)
{
    rsc_status status = rsci_output_publish(output);
    rsci_output_fini(output);
    return status;
}

START_TEST(nothing_has_the_name_until_it_is_whole)
{
    struct rsci_output output;
    draft(&output, (struct rsci_destination){"room/out", _i ? PARTS : NULL, false});
    ck_assert_str_eq(RUN("ls", "room").out, "");
    ck_assert_uint_eq(output.bytes, 3);
    ck_assert_ok(finish(&output));
    ck_assert_str_eq(listing("room"), "out\n");
    assert_holds(_i ? "room/out/part.new" : "room/out", "new");
}

START_TEST(an_export_that_gives_up_leaves_the_old_one)
{
    put("room/out", "old");
    struct rsci_output output;
    draft(&output, (struct rsci_destination){"room/out", NULL, true});
    rsci_output_fini(&output);
    ck_assert_str_eq(listing("room"), "out\n");
    assert_holds("room/out", "old");
}

START_TEST(a_file_that_appears_meanwhile_is_kept)
{
    struct rsci_output output;
    draft(&output, (struct rsci_destination){"room/out", _i ? PARTS : NULL, false});
    const char *theirs = _i ? "room/out/part.theirs" : "room/out";
    ck_assert(!_i || mkdir("room/out", ACCESSPERMS) == 0);
    put(theirs, "theirs");
    ck_assert_int_ne(finish(&output), RSC_OK);
    ck_assert_contains(captured_stderr(), "room/out exists; give --force");
    assert_holds(theirs, "theirs");
}

START_TEST(a_replaced_directory_keeps_none_of_its_old_files)
{
    ck_assert_int_eq(mkdir("room/out", ACCESSPERMS), 0);
    put("room/out/part.old", "old");
    struct rsci_output output;
    draft(&output, (struct rsci_destination){"room/out/", PARTS, true});
    ck_assert_ok(finish(&output));
    ck_assert_str_eq(listing("room"), "out\n");
    ck_assert_str_eq(listing("room/out"), "part.new\n");
}

START_TEST(a_link_is_written_through)
{
    put("real", "old");
    ck_assert_int_eq(symlink("../real", "room/out"), 0);
    struct rsci_output output;
    draft(&output, (struct rsci_destination){"room/out", NULL, true});
    ck_assert_ok(finish(&output));
    assert_holds("real", "new");
    ck_assert_str_eq(RUN("readlink", "room/out").out, "../real\n");
}

static const struct {
    const char *setting; /* a shell command */
    const char *path;
    const char *files;
    const char *says;
} beyond_force[] = {
    {"touch room/a.rslog", "room/a.rslog", NULL, "is a log, and is never replaced"},
    {"cp logs/* room/out", "room/out", NULL, "is never replaced"},
    {"mkfifo room/out", "room/out", NULL, "is not an ordinary file"},
    {"ln -s nowhere room/out", "room/out", NULL, "is not an ordinary file"},
    {"touch room/part.0 room/thesis", "room", PARTS, "holds 'thesis', which is no part"},
    {"mkdir room/part.0", "room", PARTS, "holds 'part.0', which is no part"},
    {"touch room/out", "room/out", PARTS, "Not a directory"},
    {"true", ".", PARTS, "not the current one"},
    {"true", "room/no/out", NULL, "cannot write in room/no: No such file"},
};

START_TEST(force_replaces_only_what_an_export_could_have_left)
{
    sample_job(1, RSC_LEVEL_SUMMARY);
    ck_assert_int_eq(RUN("sh", "-c", beyond_force[_i].setting).status, 0);
    const char *before = listing("room");
    struct rsci_output output;
    struct rsci_destination destination = {beyond_force[_i].path, beyond_force[_i].files, true};
    ck_assert_int_ne(rsci_output_init(&output, &destination), RSC_OK);
    ck_assert_contains(captured_stderr(), beyond_force[_i].says);
    ck_assert_str_eq(listing("room"), before);
}

START_TEST(a_failed_write_says_why_and_leaves_nothing)
{
    static const char block[64 * 1024];
    struct rsci_output output;
    ck_assert_ok(rsci_output_init(&output, &(struct rsci_destination){.path = "room/out"}));
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof block, before.rlim_max}), 0);
    FILE *file = rsci_output_open(&output, NULL);
    for (int i = 0; i < 3; i++)
        fwrite(block, 1, sizeof block, file);
    rsci_output_close(&output, file);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    ck_assert_int_eq(finish(&output), RSC_ERR_SYSTEM);
    ck_assert_contains(captured_stderr(), "cannot write room/out: File too large");
    ck_assert_str_eq(listing("room"), "");
}

static const int interruptions[] = {SIGHUP, SIGINT, SIGTERM};

START_TEST(an_interrupted_export_leaves_nothing)
{
    pid_t child = fork();
    if (child == 0) {
        signal(interruptions[_i], SIG_DFL);
        struct rsci_output output;
        draft(&output, (struct rsci_destination){"room/out", PARTS, false});
        kill(getpid(), interruptions[_i]);
        for (;;)
            pause();
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status));
    ck_assert_int_eq(WTERMSIG(status), interruptions[_i]);
    ck_assert_str_eq(listing("room"), "");
}

START_TEST(an_export_that_runs_out_of_memory_leaves_nothing)
{
    pid_t child = fork();
    if (child == 0) {
        struct rsci_output output;
        draft(&output, (struct rsci_destination){"room/out", PARTS, false});
        rsci_out_of_memory();
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) != 0);
    ck_assert_str_eq(listing("room"), "");
}

START_TEST(a_pipe_that_nobody_reads_leaves_no_draft)
{
    sample_job(1, RSC_LEVEL_SUMMARY);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_DFL);
    char script[128];
    snprintf(script, sizeof script, "exec \"$0\" export logs --to perfetto -o room/out 2>&%d",
             ends[1]);
    struct command export = RUN("bash", "-c", script, built_path("bin/rscope"));
    ck_assert_exits(export, 128 + SIGPIPE);
    ck_assert_str_eq(listing("room"), "out\n");
}

START_TEST(a_signal_that_is_ignored_stays_so)
{
    signal(SIGHUP, SIG_IGN);
    struct rsci_output output;
    draft(&output, (struct rsci_destination){.path = "room/out"});
    kill(getpid(), SIGHUP);
    ck_assert_ok(finish(&output));
    assert_holds("room/out", "new");
}

SUITE(export_output)
{
    TCase *tests = add_case(suite, "output");
    tcase_add_checked_fixture(tests, make_room, NULL);
    tcase_add_loop_test(tests, nothing_has_the_name_until_it_is_whole, 0, 2);
    tcase_add_test(tests, an_export_that_gives_up_leaves_the_old_one);
    tcase_add_loop_test(tests, a_file_that_appears_meanwhile_is_kept, 0, 2);
    tcase_add_test(tests, a_replaced_directory_keeps_none_of_its_old_files);
    tcase_add_test(tests, a_link_is_written_through);
    tcase_add_loop_test(tests, force_replaces_only_what_an_export_could_have_left, 0,
                        RSCI_COUNT_OF(beyond_force));
    tcase_add_test(tests, a_failed_write_says_why_and_leaves_nothing);
    tcase_add_loop_test(tests, an_interrupted_export_leaves_nothing, 0,
                        RSCI_COUNT_OF(interruptions));
    tcase_add_test(tests, an_export_that_runs_out_of_memory_leaves_nothing);
    tcase_add_test(tests, a_pipe_that_nobody_reads_leaves_no_draft);
    tcase_add_test(tests, a_signal_that_is_ignored_stays_so);
}
