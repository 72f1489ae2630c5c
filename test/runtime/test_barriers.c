#include "test/runtime/fixture.h"

static void add(void *total, const void *value)
{
    *(int64_t *)total += *(const int64_t *)value;
}

/* Starts the runtime. Each generation's sum starts from 100. */
static struct rsc_rt_barrier start_with_sum(const char *flags, uint32_t arrivals)
{
    uint32_t sum;
    int64_t initial = 100;
    struct rsc_rt_barrier barrier;
    create_runtime(flags);
    MUST(rsc_rt_register_reduction(rt, "sum", add, sizeof initial, &sum));
    MUST(rsc_rt_start(rt));
    MUST(rsc_rt_barrier_create(rt,
                               &RSC_RT_BARRIER_OPTIONS(.arrivals = arrivals, .reduction = sum,
                                                       .initial = RSC_BYTES(initial)),
                               &barrier));
    return barrier;
}

static rsc_status contribute(struct rsc_rt_barrier barrier, int64_t value, rsc_event after)
{
    return rsc_rt_barrier_arrive(rt, barrier, 1, after, RSC_BYTES(value));
}

static int64_t sum_of(struct rsc_rt_barrier barrier)
{
    int64_t sum;
    MUST(rsc_rt_wait(rt, barrier.event));
    MUST(rsc_rt_barrier_result(rt, barrier, &sum, sizeof sum));
    return sum;
}

START_TEST(each_generation_needs_all_its_arrivals)
{
    start_runtime("");
    struct rsc_rt_barrier barrier = new_barrier(3, 0);
    for (int i = 0; i < 5; i++, barrier = generation_after(barrier)) {
        rsc_event dependent = run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = barrier.event));
        MUST(rsc_rt_barrier_arrive(rt, barrier, 2, RSC_NO_EVENT, RSC_NO_BYTES));
        EXPECT(rsc_rt_test(rt, barrier.event), RSC_ERR_NOT_YET);
        arrive(barrier, RSC_NO_EVENT);
        MUST(rsc_rt_wait(rt, dependent));
    }
}
END_TEST

START_TEST(generations_trigger_in_order_though_arrived_at_in_reverse)
{
    struct rsc_rt_barrier first = start_with_sum("", 1);
    struct rsc_rt_barrier second = generation_after(first);
    struct rsc_rt_barrier third = generation_after(second);
    MUST(contribute(third, 3, RSC_NO_EVENT));
    MUST(contribute(second, 2, RSC_NO_EVENT));
    EXPECT(rsc_rt_test(rt, second.event), RSC_ERR_NOT_YET);
    EXPECT(rsc_rt_barrier_result(rt, third, &(int64_t){0}, sizeof(int64_t)), RSC_ERR_NOT_YET);
    MUST(contribute(first, 1, RSC_NO_EVENT));
    ck_assert_int_eq(sum_of(third), 103);
    ck_assert_int_eq(sum_of(second), 102);
    ck_assert_int_eq(sum_of(first), 101);
}
END_TEST

START_TEST(deferred_arrival_counts_once_its_precondition_triggers)
{
    struct rsc_rt_barrier barrier = start_with_sum("", 2);
    rsc_event go = new_event();
    MUST(contribute(barrier, 7, go));
    arrive(barrier, RSC_NO_EVENT);
    EXPECT(rsc_rt_test(rt, barrier.event), RSC_ERR_NOT_YET);
    trigger(go);
    ck_assert_int_eq(sum_of(barrier), 107);
}
END_TEST

START_TEST(each_generation_can_wait_for_the_one_before)
{
    start_runtime("");
    struct rsc_rt_barrier first = new_barrier(1, 0);
    struct rsc_rt_barrier last = first;
    for (int i = 0; i < 20000; i++, last = generation_after(last))
        arrive(generation_after(last), last.event);
    arrive(first, RSC_NO_EVENT);
    MUST(rsc_rt_wait(rt, last.event));
}
END_TEST

START_TEST(poisoned_arrival_poisons_its_generation_only)
{
    bool poisoned_first = _i;
    struct rsc_rt_barrier barrier = start_with_sum("", 2);
    struct rsc_rt_barrier next = generation_after(barrier);
    rsc_event doomed = new_event();
    if (poisoned_first)
        MUST(rsc_rt_poison(rt, doomed));
    MUST(contribute(barrier, 1, doomed));
    if (!poisoned_first)
        MUST(rsc_rt_poison(rt, doomed));
    MUST(contribute(barrier, 2, RSC_NO_EVENT));
    MUST(contribute(next, 3, RSC_NO_EVENT));
    MUST(contribute(next, 4, RSC_NO_EVENT));
    ck_assert_int_eq(sum_of(next), 107);
    EXPECT(rsc_rt_wait(rt, barrier.event), RSC_ERR_POISONED);
    EXPECT(rsc_rt_barrier_result(rt, barrier, &(int64_t){0}, sizeof(int64_t)), RSC_ERR_POISONED);
}
END_TEST

START_TEST(altered_count_holds_for_one_generation)
{
    start_runtime("");
    struct rsc_rt_barrier barrier = new_barrier(2, 0);
    MUST(rsc_rt_barrier_alter(rt, &barrier, 3));
    MUST(rsc_rt_barrier_alter(rt, &barrier, -1));
    MUST(rsc_rt_barrier_arrive(rt, barrier, 3, RSC_NO_EVENT, RSC_NO_BYTES));
    EXPECT(rsc_rt_test(rt, barrier.event), RSC_ERR_NOT_YET);
    arrive(barrier, RSC_NO_EVENT);
    MUST(rsc_rt_test(rt, barrier.event));

    barrier = generation_after(barrier);
    MUST(rsc_rt_barrier_arrive(rt, barrier, 2, RSC_NO_EVENT, RSC_NO_BYTES));
    MUST(rsc_rt_test(rt, barrier.event));
}
END_TEST

START_TEST(count_can_be_lowered_to_nothing_and_no_further)
{
    struct rsc_rt_barrier barrier = start_with_sum("", 2);
    EXPECT(rsc_rt_barrier_alter(rt, &barrier, -3), RSC_ERR_STATE);
    MUST(rsc_rt_barrier_alter(rt, &barrier, -2));
    ck_assert_int_eq(sum_of(barrier), 100);
    EXPECT(rsc_rt_barrier_alter(rt, &barrier, 1), RSC_ERR_STATE);
}
END_TEST

START_TEST(surplus_arrivals_are_reported_and_dropped)
{
    struct rsc_rt_barrier barrier = start_with_sum("", 1);
    int64_t value = 50;
    EXPECT(rsc_rt_barrier_arrive(rt, barrier, 2, RSC_NO_EVENT, RSC_BYTES(value)), RSC_ERR_STATE);
    ck_assert_contains(captured_stderr(), "needs no such arrival");
    rsc_event late = new_event();
    MUST(contribute(barrier, value, late));
    MUST(contribute(barrier, 1, RSC_NO_EVENT));
    EXPECT(contribute(barrier, value, RSC_NO_EVENT), RSC_ERR_STATE);
    trigger(late);
    ck_assert_int_eq(sum_of(barrier), 101);
    EXPECT(rsc_rt_test(rt, generation_after(barrier).event), RSC_ERR_NOT_YET);
}
END_TEST

START_TEST(destroying_poisons_the_future_and_keeps_the_past)
{
    struct rsc_rt_barrier past = start_with_sum("", 1);
    struct rsc_rt_barrier future = generation_after(past);
    rsc_event late = new_event();
    MUST(contribute(past, 1, RSC_NO_EVENT));
    MUST(contribute(future, 1, late));
    rsc_event waiting = run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = future.event));
    MUST(rsc_rt_barrier_destroy(rt, past));
    trigger(late);
    EXPECT(rsc_rt_wait(rt, waiting), RSC_ERR_POISONED);
    EXPECT(rsc_rt_wait(rt, future.event), RSC_ERR_POISONED);
    MUST(rsc_rt_test(rt, past.event));
    EXPECT(rsc_rt_barrier_result(rt, past, &(int64_t){0}, sizeof(int64_t)), RSC_ERR_HANDLE);
    EXPECT(contribute(future, 1, RSC_NO_EVENT), RSC_ERR_HANDLE);
    EXPECT(rsc_rt_barrier_alter(rt, &future, 1), RSC_ERR_HANDLE);
    EXPECT(rsc_rt_barrier_destroy(rt, past), RSC_ERR_HANDLE);
}
END_TEST

START_TEST(deferred_arrival_at_a_destroyed_barrier_is_refused_at_the_call)
{
    start_runtime("");
    struct rsc_rt_barrier barrier = new_barrier(1, 0);
    MUST(rsc_rt_barrier_destroy(rt, barrier));
    EXPECT(rsc_rt_barrier_arrive(rt, barrier, 1, new_event(), RSC_NO_BYTES), RSC_ERR_HANDLE);
}
END_TEST

START_TEST(handle_advances_to_the_last_generation_and_no_further)
{
    start_runtime("");
    struct rsc_rt_barrier barrier = new_barrier(1, 0);
    for (uint32_t generation = 1; generation < RSC_RT_MAX_GENERATIONS; generation++)
        MUST(rsc_rt_barrier_advance(&barrier));
    EXPECT(rsc_rt_barrier_advance(&barrier), RSC_ERR_LIMIT);
    EXPECT(rsc_rt_test(rt, barrier.event), RSC_ERR_NOT_YET);
}
END_TEST

enum {
    MEMBERS = 6
};

static int32_t march_in_step(const struct rsc_rt_task *task)
{
    struct rsc_rt_barrier barrier = *(const struct rsc_rt_barrier *)task->user;
    for (int64_t step = 0; step < 500; step++, barrier = generation_after(barrier)) {
        MUST(contribute(barrier, step, RSC_NO_EVENT));
        if (sum_of(barrier) != 100 + MEMBERS * step)
            ck_abort_msg("the sum of step %d is wrong", (int)step);
    }
    return 0;
}

START_TEST(more_tasks_than_processors_reduce_in_step)
{
    struct rsc_rt_barrier barrier = start_with_sum("-ll:cpu 3 -prof=trace", MEMBERS);
    rsc_event finishes[MEMBERS];
    for (uint32_t i = 0; i < MEMBERS; i++)
        finishes[i] = run(cpu(i % 3), march_in_step, &barrier, NULL);
    for (uint32_t i = 0; i < MEMBERS; i++)
        MUST(rsc_rt_wait(rt, finishes[i]));
}
END_TEST

SUITE(rt_barriers)
{
    TCase *barriers = add_runtime_case(suite, "barriers");
    tcase_add_test(barriers, each_generation_needs_all_its_arrivals);
    tcase_add_test(barriers, generations_trigger_in_order_though_arrived_at_in_reverse);
    tcase_add_test(barriers, deferred_arrival_counts_once_its_precondition_triggers);
    tcase_add_test(barriers, each_generation_can_wait_for_the_one_before);
    tcase_add_loop_test(barriers, poisoned_arrival_poisons_its_generation_only, 0, 2);
    tcase_add_test(barriers, altered_count_holds_for_one_generation);
    tcase_add_test(barriers, count_can_be_lowered_to_nothing_and_no_further);
    tcase_add_test(barriers, surplus_arrivals_are_reported_and_dropped);
    tcase_add_test(barriers, destroying_poisons_the_future_and_keeps_the_past);
    tcase_add_test(barriers, deferred_arrival_at_a_destroyed_barrier_is_refused_at_the_call);
    tcase_add_test(barriers, handle_advances_to_the_last_generation_and_no_further);
    tcase_add_test(barriers, more_tasks_than_processors_reduce_in_step);
}
