/* rscope why --stacks, on real threads. */
#include <signal.h>

#include "test/job/job.h"
#include "test/live/lone_host.h"

static json_t *answer;

/* The first of the merged stacks whose frames have this text, or NULL. */
static json_t *stack_with(const char *text)
{
    size_t index;
    json_t *stack;
    json_array_foreach (json_object_get(answer, "stacks"), index, stack) {
        char *frames = json_dumps(json_at(stack, "frames"), 0);
        bool has_it = strstr(frames, text) != NULL;
        free(frames);
        if (has_it)
            return stack;
    }
    return NULL;
}

static bool ask(void)
{
    json_decref(answer);
    answer = json_loads(RSCOPE("why", FORGED_LOGS, "--stacks", "--json").out, 0, NULL);
    return answer != NULL;
}

static bool has_threads(const char *text, json_int_t count)
{
    json_t *stack = stack_with(text);
    return stack && json_integer_value(json_at(stack, "threads")) == count;
}

static struct command start_threads(const char *manner)
{
    struct command program =
        command_start(WORDS(built_path("test/threads"), manner, "-prof:dir", FORGED_LOGS));
    command_await(&program, "running");
    return program;
}

static void assert_undisturbed(struct command program)
{
    ck_assert_exits(RUN("touch", "stop"), 0);
    program = command_finish(program);
    ck_assert_exits(program, 0);
}

START_TEST(running_and_blocked_threads_are_named_and_notice_nothing)
{
    struct command program = start_threads("plain");
    UNTIL(ask() && has_threads("\"spinner (main.c:", 1) && has_threads("\"waiter (main.c:", 2) &&
          has_threads("\"poller (main.c:", 1) && has_threads("[]", 1));
    ck_assert_ptr_null(stack_with("deaf_spinner"));
    json_t *cut_short = json_at(stack_with("\"poller (main.c:"), "frames");
    ck_assert_str_eq(json_string_value(json_array_get(cut_short, json_array_size(cut_short) - 1)),
                     "...");
    const char *text;
    UNTIL(
        strstr(text = RSCOPE("why", FORGED_LOGS, "--stacks").out, "2 threads on node 0, such as"));
    ck_assert_contains(text, "1 thread on node 0: `?[2Jpoller`\n");
    ck_assert_contains(text, "no stack could be taken");
    assert_undisturbed(program);
}

START_TEST(a_program_with_its_own_use_for_the_signal_gets_none)
{
    struct command program = start_threads("handles");
    UNTIL(ask() && has_threads("\"poller (main.c:", 1) && has_threads("[]", 2));
    ck_assert_ptr_null(stack_with("spinner"));
    assert_undisturbed(program);
}

static bool dump_again(void)
{
    ck_assert_exits(RUN("touch", "dump"), 0);
    return occurrences(RSCOPE("dump", FORGED_LOGS).out, "?waiter (main.c:") >= 4;
}

START_TEST(the_last_dump_of_a_program_outlives_it)
{
    struct command program = start_threads("plain");
    UNTIL(dump_again());
    ck_assert_int_eq(kill(program.process, SIGKILL), 0);
    command_finish(program);
    ck_assert(ask() && has_threads("\"waiter (main.c:", 2));
}

START_TEST(the_odd_node_comes_first)
{
    for (uint32_t node = 0; node < 8; node++) {
        struct forge forge = forge_begin(FORGED_RUN, node, 8, RSC_LEVEL_BINNED);
        FORGE(&forge, STACK, stack, 1, 10, "main", "long ago\n");
        FORGE(&forge, STACK, stack, 2, 10, "main", "wait\nmain\n");
        FORGE(&forge, STACK, stack, 2, 11, "cpu 0", node == 5 ? "lock\nsolve\n" : "idle\n");
        forge_save(&forge, RSCI_SECOND);
    }
    ck_assert_contains(RSCOPE("why", FORGED_LOGS, "--stacks").out,
                       "  1 thread on node 5: `cpu 0`\n      lock\n      solve\n"
                       "  7 threads on nodes 0-4, 6-7, such as `cpu 0`\n      idle\n"
                       "  8 threads on nodes 0-7, such as `main`\n      wait\n      main\n");
    ck_assert(ask());
    ck_assert_uint_eq(json_array_size(json_at(answer, "stacks")), 3);
}

SUITE(thread_stacks)
{
    /* ThreadSanitizer puts signals off, so these count as jobs, which it leaves out. */
    TCase *real = add_job_case(suite, "real threads");
    tcase_add_test(real, running_and_blocked_threads_are_named_and_notice_nothing);
    tcase_add_test(real, a_program_with_its_own_use_for_the_signal_gets_none);
    tcase_add_test(real, the_last_dump_of_a_program_outlives_it);
    tcase_add_test(add_case(suite, "merging"), the_odd_node_comes_first);
}
