#include <sched.h>
#include <stdalign.h>

#include "test/runtime/fixture.h"

/* Written by the tasks of one processor only. */
static char order[32];

static int32_t sign(const struct rsc_rt_task *task)
{
    order[strlen(order)] = *(const char *)task->user;
    return 0;
}

static rsc_event run_signing(const char *letter, int32_t priority, rsc_event after)
{
    return run(cpu(0), sign, (void *)letter, &RSC_RT_LAUNCH(.priority = priority, .after = after));
}

static struct rsc_rt_task seen;
static char seen_args[8];

static int32_t look_around(const struct rsc_rt_task *task)
{
    seen = *task;
    memcpy(seen_args, task->args.data, task->args.size);
    return 0;
}

START_TEST(task_gets_a_copy_of_its_arguments_and_knows_where_it_runs)
{
    uint32_t task;
    create_runtime("-ll:cpu 2");
    MUST(rsc_rt_register_task(rt, "look", look_around, order, &task));
    MUST(rsc_rt_start(rt));
    char args[] = "first";
    rsc_event go = new_event();
    rsc_event finish;
    MUST(rsc_rt_spawn(rt, cpu(1), task, RSC_BYTES(args), &RSC_RT_LAUNCH(.after = go), &finish));
    memset(args, 0, sizeof args);
    trigger(go);
    MUST(rsc_rt_wait(rt, finish));
    ck_assert_str_eq(seen_args, "first");
    ck_assert_uint_eq(seen.args.size, sizeof args);
    ck_assert_uint_eq((uintptr_t)seen.args.data % alignof(max_align_t), 0);
    ck_assert_ptr_eq(seen.rt, rt);
    ck_assert_ptr_eq(seen.user, order);
    ck_assert_uint_eq(seen.processor, cpu(1));
    ck_assert_uint_eq(seen.finish, finish);
}
END_TEST

START_TEST(highest_priority_runs_first_and_equals_in_order)
{
    start_runtime("");
    occupy_processor(cpu(0));
    run_signing("d", 0, RSC_NO_EVENT);
    run_signing("g", INT32_MIN, RSC_NO_EVENT);
    run_signing("b", 5, RSC_NO_EVENT);
    run_signing("e", 0, RSC_NO_EVENT);
    run_signing("a", INT32_MAX, RSC_NO_EVENT);
    run_signing("f", -1, RSC_NO_EVENT);
    run_signing("c", 5, RSC_NO_EVENT);
    free_processor();
    drain(cpu(0));
    ck_assert_str_eq(order, "abcdefg");
}
END_TEST

START_TEST(order_is_that_of_becoming_ready_not_of_launch)
{
    start_runtime("");
    occupy_processor(cpu(0));
    rsc_event late = new_event();
    rsc_event early = new_event();
    run_signing("c", 0, late);
    run_signing("b", 0, early);
    run_signing("a", 0, RSC_NO_EVENT);
    trigger(early);
    trigger(late);
    free_processor();
    drain(cpu(0));
    ck_assert_str_eq(order, "abc");
}
END_TEST

START_TEST(precondition_holds_a_task_back_whatever_its_priority)
{
    start_runtime("");
    rsc_event go = new_event();
    rsc_event finish = run_signing("a", INT32_MAX, go);
    drain(cpu(0));
    ck_assert_str_eq(order, "");
    EXPECT(rsc_rt_test(rt, finish), RSC_ERR_NOT_YET);
    trigger(go);
    MUST(rsc_rt_wait(rt, finish));
    ck_assert_str_eq(order, "a");
}
END_TEST

START_TEST(other_processors_run_while_one_is_occupied)
{
    start_runtime("-ll:cpu 2 -ll:util 2");
    rsc_event occupant = occupy_processor(cpu(0));
    const rsc_processor others[] = {cpu(1), utility(0), utility(1)};
    for (size_t i = 0; i < RSCI_COUNT_OF(others); i++)
        MUST(rsc_rt_wait(rt, run(others[i], do_nothing, NULL, NULL)));
    EXPECT(rsc_rt_test(rt, occupant), RSC_ERR_NOT_YET);
    free_processor();
}
END_TEST

static int32_t wait_then_sign(const struct rsc_rt_task *task)
{
    order[strlen(order)] = '(';
    int32_t status = wait_for(task);
    order[strlen(order)] = ')';
    return status;
}

START_TEST(waiting_task_frees_its_processor_and_resumes_ahead_of_its_equals)
{
    start_runtime("");
    rsc_event go = new_event();
    rsc_event finish = run(cpu(0), wait_then_sign, &go, NULL);
    occupy_processor(cpu(0));
    run_signing("b", 0, RSC_NO_EVENT);
    run_signing("a", 1, RSC_NO_EVENT);
    trigger(go);
    ck_assert_str_eq(order, "(");
    free_processor();
    drain(cpu(0));
    ck_assert_str_eq(order, "(a)b");
    MUST(rsc_rt_test(rt, finish));
}
END_TEST

static int holders; /* plain, so that ThreadSanitizer checks the hand-over too */
static int most_holders;

static int32_t wait_as_sole_holder(const struct rsc_rt_task *task)
{
    int32_t status = wait_for(task);
    holders++;
    sched_yield();
    most_holders = RSCI_MAX(most_holders, holders);
    holders--;
    return status;
}

START_TEST(hundreds_of_blocked_tasks_resume_one_at_a_time)
{
    start_runtime("");
    rsc_event go = new_event();
    rsc_event finishes[300];
    rsc_event all;
    for (size_t i = 0; i < RSCI_COUNT_OF(finishes); i++)
        finishes[i] = run(cpu(0), wait_as_sole_holder, &go, NULL);
    drain(cpu(0));
    ck_assert_int_eq(most_holders, 0);
    MUST(rsc_rt_merge(rt, finishes, RSCI_COUNT_OF(finishes), &all));
    trigger(go);
    MUST(rsc_rt_wait(rt, all));
    ck_assert_int_eq(most_holders, 1);
}
END_TEST

/* Replaces *user with that Fibonacci number. */
static int32_t fibonacci(const struct rsc_rt_task *task)
{
    int *number = task->user;
    if (*number < 2)
        return 0;
    int parts[] = {*number - 1, *number - 2};
    rsc_event first = run(cpu(0), fibonacci, &parts[0], NULL);
    rsc_event second = run(cpu(1), fibonacci, &parts[1], NULL);
    MUST(rsc_rt_wait(rt, first));
    MUST(rsc_rt_wait(rt, second));
    *number = parts[0] + parts[1];
    return 0;
}

START_TEST(tasks_can_wait_for_their_own_children)
{
    start_runtime("-ll:cpu 2");
    int number = 12;
    MUST(rsc_rt_wait(rt, run(cpu(0), fibonacci, &number, NULL)));
    ck_assert_int_eq(number, 144);
}
END_TEST

START_TEST(failed_task_poisons_what_depends_on_it_and_nothing_else)
{
    start_runtime("");
    rsc_event failed = run(cpu(0), fail_with, &(int32_t){7}, NULL);
    rsc_event last = run_signing("y", 0, run_signing("x", 0, failed));
    EXPECT(rsc_rt_wait(rt, last), RSC_ERR_POISONED);
    EXPECT(rsc_rt_test(rt, failed), RSC_ERR_POISONED);
    MUST(rsc_rt_wait(rt, run_signing("a", 0, RSC_NO_EVENT)));
    ck_assert_str_eq(order, "a");
}
END_TEST

START_TEST(blocked_task_learns_of_poison)
{
    start_runtime("");
    rsc_event doomed = new_event();
    struct reply *reply = WATCH(RSC_OP_STATUS);
    run(cpu(0), wait_for, &doomed, WATCHED(reply));
    drain(cpu(0));
    MUST(rsc_rt_poison(rt, doomed));
    ck_assert_ended(reply, RSC_OP_FAILED, RSC_ERR_POISONED);
}
END_TEST

struct foreign_event {
    rsc_rt *rt;
    rsc_event event;
    rsc_event begun; /* of the task's own runtime */
};

static int32_t wait_for_foreign(const struct rsc_rt_task *task)
{
    const struct foreign_event *foreign = task->user;
    trigger(foreign->begun);
    return (int32_t)rsc_rt_wait(foreign->rt, foreign->event);
}

START_TEST(task_can_wait_for_an_event_of_another_runtime)
{
    start_runtime("");
    struct foreign_event foreign = {.rt = rt};
    for (int i = 0; i < 100; i++)
        foreign.event = new_event();
    start_runtime("");
    foreign.begun = new_event();
    rsc_event finish = run(cpu(0), wait_for_foreign, &foreign, NULL);
    MUST(rsc_rt_wait(rt, foreign.begun));
    EXPECT(rsc_rt_test(rt, finish), RSC_ERR_NOT_YET);
    MUST(rsc_rt_trigger(foreign.rt, foreign.event, RSC_NO_EVENT));
    MUST(rsc_rt_wait(rt, finish));
    MUST(rsc_rt_shutdown(foreign.rt));
}
END_TEST

SUITE(rt_tasks)
{
    TCase *tasks = add_runtime_case(suite, "tasks");
    tcase_add_test(tasks, task_gets_a_copy_of_its_arguments_and_knows_where_it_runs);
    tcase_add_test(tasks, highest_priority_runs_first_and_equals_in_order);
    tcase_add_test(tasks, order_is_that_of_becoming_ready_not_of_launch);
    tcase_add_test(tasks, precondition_holds_a_task_back_whatever_its_priority);
    tcase_add_test(tasks, other_processors_run_while_one_is_occupied);
    tcase_add_test(tasks, waiting_task_frees_its_processor_and_resumes_ahead_of_its_equals);
    tcase_add_test(tasks, hundreds_of_blocked_tasks_resume_one_at_a_time);
    tcase_add_test(tasks, tasks_can_wait_for_their_own_children);
    tcase_add_test(tasks, failed_task_poisons_what_depends_on_it_and_nothing_else);
    tcase_add_test(tasks, blocked_task_learns_of_poison);
    tcase_add_test(tasks, task_can_wait_for_an_event_of_another_runtime);
}
