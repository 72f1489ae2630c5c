#include <alloca.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "profiling/record/stacks.h"
#include "test/runtime/fixture.h"

#define OWN_FRAME __attribute__((noinline))

/* Where each call is made. */
static int launching_line;
static int waiting_lines[2];
static int failing_line;

static bool has_debugging_information(void)
{
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    Dwarf *information = dwarf_begin(file, DWARF_C_READ);
    bool has = information != NULL;
    dwarf_end(information);
    close(file);
    return has;
}

static struct rsc_frame frame_of(struct reply *reply, uint32_t occasion, uint32_t wait,
                                 uint32_t depth)
{
    for (uint32_t i = 0;; i++) {
        struct rsc_frame frame;
        MUST(rsc_response_get(await_reply(reply), RSC_OP_BACKTRACE, i, &frame, sizeof frame));
        if (frame.occasion == occasion && frame.wait == wait && frame.depth == depth)
            return frame;
    }
}

/* The compiler may add a suffix to the function's name. */
static void assert_place(struct rsc_frame frame, const char *function, int line)
{
    bool has_lines = has_debugging_information();
    ck_assert_contains(frame.function, function);
    ck_assert_contains(frame.file, has_lines ? __FILE__ : "suites");
    ck_assert_int_eq(frame.line, has_lines ? line : 0);
}

static uint32_t task_id;

static void start_with_task(rsc_rt_task_fn function)
{
    create_runtime("");
    MUST(rsc_rt_register_task(rt, "traced", function, NULL, &task_id));
    MUST(rsc_rt_start(rt));
}

static OWN_FRAME struct reply *launch_traced(int argument)
{
    struct reply *reply = WATCH(RSC_OP_BACKTRACE, RSC_OP_WAITS);
    launching_line = __LINE__ + 1;
    MUST(rsc_rt_spawn(rt, cpu(0), task_id, RSC_BYTES(argument), WATCHED(reply), NULL));
    return reply;
}

/* A wait for this really blocks, since it needs the waiter's processor. */
static rsc_event next_task(void)
{
    return run(cpu(0), do_nothing, NULL, NULL);
}

static OWN_FRAME void wait_deeper(void)
{
    waiting_lines[1] = __LINE__ + 1;
    MUST(rsc_rt_wait(rt, next_task()));
}

static int32_t wait_twice_and_fail(const struct rsc_rt_task *task)
{
    waiting_lines[0] = __LINE__ + 1;
    MUST(rsc_rt_wait(rt, next_task()));
    MUST(rsc_rt_wait(rt, RSC_NO_EVENT));
    wait_deeper();
    failing_line = __LINE__ + 1;
    return rsc_rt_fail(task, 5);
}

START_TEST(each_stack_starts_at_the_callers_line)
{
    start_with_task(wait_twice_and_fail);
    struct reply *reply = launch_traced(0);
    ck_assert_uint_eq(ROWS_OF(await_reply(reply), RSC_OP_WAITS), 2);
    assert_place(frame_of(reply, RSC_AT_LAUNCH, 0, 0), "launch_traced", launching_line);
    ck_assert_contains(frame_of(reply, RSC_AT_LAUNCH, 0, 1).function, "each_stack_starts");
    assert_place(frame_of(reply, RSC_AT_WAIT, 0, 0), "wait_twice_and_fail", waiting_lines[0]);
    assert_place(frame_of(reply, RSC_AT_WAIT, 1, 0), "wait_deeper", waiting_lines[1]);
    ck_assert_contains(frame_of(reply, RSC_AT_WAIT, 1, 1).function, "wait_twice_and_fail");
    assert_place(frame_of(reply, RSC_AT_FAILURE, 0, 0), "wait_twice_and_fail", failing_line);
}
END_TEST

static uint32_t frames_of(struct reply *reply, uint32_t occasion)
{
    uint32_t count = 0;
    struct rsc_frame frame;
    for (uint32_t i = 0;
         rsc_response_get(await_reply(reply), RSC_OP_BACKTRACE, i, &frame, sizeof frame) == RSC_OK;
         i++)
        count += frame.occasion == occasion;
    return count;
}

static int32_t fail_with_zero(const struct rsc_rt_task *task)
{
    return rsc_rt_fail(task, 0) + rsc_rt_fail(NULL, *(const int *)task->args.data);
}

START_TEST(task_that_does_not_fail_through_the_runtime_has_only_its_launch)
{
    start_with_task(fail_with_zero);
    struct reply *reply = launch_traced(_i);
    ck_assert_uint_gt(frames_of(reply, RSC_AT_LAUNCH), 0);
    ck_assert_uint_eq(frames_of(reply, RSC_AT_LAUNCH), ROWS_OF(reply->response, RSC_OP_BACKTRACE));
}
END_TEST

// NOLINTNEXTLINE(misc-no-recursion): a deep stack is the point
static OWN_FRAME void wait_at_depth(int depth)
{
    if (depth > 0)
        wait_at_depth(depth - 1);
    else
        MUST(rsc_rt_wait(rt, next_task()));
    __asm__ volatile("" ::: "memory"); /* so that no call is a jump */
}

static int32_t wait_often_and_deep(const struct rsc_rt_task *task)
{
    for (int i = 0; i < *(const int *)task->args.data; i++)
        wait_at_depth(100);
    return rsc_rt_fail(task, 1);
}

START_TEST(deep_stacks_are_cut_and_late_waits_counted)
{
    start_with_task(wait_often_and_deep);
    struct reply *reply = launch_traced(70);
    uint32_t rows;
    uint64_t omitted;
    MUST(rsc_response_rows(await_reply(reply), RSC_OP_BACKTRACE, &rows, &omitted));
    ck_assert_uint_eq(frames_of(reply, RSC_AT_WAIT), 64 * RSCI_MOST_FRAMES);
    ck_assert_uint_eq(omitted, 6 * RSCI_MOST_FRAMES);
    ck_assert_uint_eq(ROWS_OF(reply->response, RSC_OP_WAITS), 70);
    ck_assert_uint_gt(frames_of(reply, RSC_AT_FAILURE), 0);
}
END_TEST

static int32_t fail_with_little_stack_left(const struct rsc_rt_task *task)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t bytes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    volatile char *ballast = alloca(left - 64 * RSCI_KIB);
    ballast[0] = 1;
    return rsc_rt_fail(task, 1) + ballast[0];
}

START_TEST(reading_symbols_does_not_overflow_a_tasks_stack)
{
    start_with_task(fail_with_little_stack_left);
    ck_assert_contains(frame_of(launch_traced(0), RSC_AT_FAILURE, 0, 0).function,
                       "little_stack_left");
}
END_TEST

SUITE(rt_backtraces)
{
    TCase *stacks = add_runtime_case(suite, "stacks");
    tcase_add_test(stacks, each_stack_starts_at_the_callers_line);
    tcase_add_loop_test(stacks, task_that_does_not_fail_through_the_runtime_has_only_its_launch, 0,
                        2);
    tcase_add_test(stacks, reading_symbols_does_not_overflow_a_tasks_stack);
    tcase_add_test(stacks, deep_stacks_are_cut_and_late_waits_counted);
}
