/* What the runtime tells the monitor, with the test's thread in the monitor's place. */
#include "base/thread.h"
#include "profiling/stall/census.h"
#include "runtime/state.h"
#include "test/runtime/fixture.h"

enum {
    ROUNDS = 300
};

static rsc_census take_census(void)
{
    rsc_census census = {0};
    rsci_witness_take_census(rt, &census);
    rsci_census_fini(&census); /* the counts stay */
    return census;
}

static struct rsc_progress progress(void)
{
    struct rsc_progress told = {.size = sizeof told};
    rsci_witness_tell_progress(rt, &told);
    return told;
}

START_TEST(each_wait_is_listed_until_it_ends)
{
    start_runtime("");
    rsc_event gate = new_event();
    rsc_event unawaited = new_event();
    rsc_event blocked = run(cpu(0), wait_for, &gate, NULL);
    rsc_event deferred = run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = blocked));
    drain(cpu(0));
    rsc_census census = take_census();
    ck_assert_uint_eq(census.counts[RSC_ENTRY_USER_EVENT], 1);
    ck_assert_uint_eq(census.counts[RSC_ENTRY_TASK], 1);
    ck_assert_uint_eq(census.counts[RSC_ENTRY_DEFERRED], 1);
    ck_assert_uint_eq(census.counts[RSC_ENTRY_RUNNING], 0);
    struct rsc_progress before = progress();
    ck_assert_int_eq(before.blocked, 1);
    ck_assert_int_eq(before.deferrals, 1);

    trigger(gate);
    trigger(unawaited);
    MUST(rsc_rt_wait(rt, deferred));
    new_instance(1);
    ck_assert_mem_eq(take_census().counts, (rsc_census){0}.counts, sizeof census.counts);
    ck_assert_int_eq(progress().operations - before.operations, 3);
    ck_assert_int_eq(progress().blocked, 0);
    ck_assert_int_eq(progress().transfers, 0);
}
END_TEST

START_TEST(a_held_lock_hides_only_its_own_part)
{
    start_runtime("");
    pthread_mutex_t *const locks[] = {&rt->barriers.lock, &rt->operations.lock,
                                      &rt->events.shards[0].lock};
    rsc_event gate = new_event(); /* the first thread's shard is 1 */
    run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = gate));
    pthread_mutex_lock(locks[_i]);
    rsc_census census = take_census();
    pthread_mutex_unlock(locks[_i]);
    ck_assert_uint_eq(census.counts[RSC_ENTRY_UNREAD], 1);
    ck_assert_uint_eq(census.counts[RSC_ENTRY_DEFERRED], 1);
    trigger(gate);
}
END_TEST

#define COMPUTING_NS (100 * RSCI_MS)

static void compute(void)
{
    int64_t end_ns = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) + COMPUTING_NS;
    while (rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static int32_t compute_in_task(const struct rsc_rt_task *task)
{
    (void)task;
    compute();
    return 0;
}

static void *compute_and_look(void *cpu_ns)
{
    compute();
    *(int64_t *)cpu_ns = progress().program_cpu_ns;
    return NULL;
}

START_TEST(the_programs_time_is_that_of_all_its_threads_and_no_others)
{
    start_runtime("");
    int64_t at_start_ns = progress().program_cpu_ns;
    MUST(rsc_rt_wait(rt, run(cpu(0), compute_in_task, NULL, NULL)));
    int64_t after_task_ns = progress().program_cpu_ns;
    ck_assert_int_lt(after_task_ns - at_start_ns, COMPUTING_NS);
    int64_t after_helper_ns;
    pthread_t helper;
    ck_assert_int_eq(pthread_create(&helper, NULL, compute_and_look, &after_helper_ns), 0);
    pthread_join(helper, NULL);
    ck_assert_int_ge(after_helper_ns - after_task_ns, COMPUTING_NS);
}
END_TEST

START_TEST(nothing_is_told_beyond_the_size_given)
{
    start_runtime("");
    struct rsc_progress told = {.size = offsetof(struct rsc_progress, blocked),
                                .blocked = RSC_UNTOLD};
    rsci_witness_tell_progress(rt, &told);
    ck_assert_int_eq(told.in_flight, 0);
    ck_assert_int_eq(told.blocked, RSC_UNTOLD);
}
END_TEST

static uint32_t poll_until(rsc_rt_work *work, void *has_found)
{
    (void)work;
    if (!atomic_load((atomic_bool *)has_found))
        return RSC_RT_WORK_AGAIN;
    while (atomic_load((atomic_bool *)has_found))
        rsci_pause(RSCI_MS);
    return RSC_RT_WORK_MOVED;
}

static void await_working(int64_t items)
{
    while (progress().working != items)
        rsci_pause(RSCI_MS);
}

START_TEST(a_poll_is_no_work_until_it_finds_some)
{
    static atomic_bool has_found;
    start_runtime("");
    MUST(rsc_rt_work_activate(new_work("poller", poll_until, &has_found)));
    await_working(0);
    atomic_store(&has_found, true);
    await_working(1);
    atomic_store(&has_found, false);
    await_working(0);
}
END_TEST

static int32_t churn(const struct rsc_rt_task *task)
{
    (void)task;
    struct rsc_rt_barrier step = new_barrier(1, 0);
    for (int i = 0; i < ROUNDS; i++, step = generation_after(step)) {
        rsc_event gate = new_event();
        rsc_event inputs[] = {run(cpu(0), wait_for, &gate, NULL),
                              run(utility(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = gate))};
        rsc_event merged;
        MUST(rsc_rt_merge(rt, inputs, RSCI_COUNT_OF(inputs), &merged));
        arrive(step, merged);
        MUST(rsc_rt_trigger(rt, gate, run(cpu(0), do_nothing, NULL, NULL)));
        MUST(rsc_rt_wait(rt, step.event));
    }
    return 0;
}

/* Mostly for the sanitizers. */
START_TEST(a_census_may_be_taken_while_waits_come_and_go)
{
    start_runtime("");
    rsc_event done = run(cpu(0), churn, NULL, NULL);
    while (rsc_rt_test(rt, done) == RSC_ERR_NOT_YET)
        ck_assert_uint_le(take_census().counts[RSC_ENTRY_GENERATION], 1);
    ck_assert_int_eq(progress().generations, ROUNDS);
    ck_assert_int_eq(progress().operations, 3 * ROUNDS + 1);
}
END_TEST

SUITE(rt_census)
{
    TCase *census = add_runtime_case(suite, "census");
    tcase_add_test(census, each_wait_is_listed_until_it_ends);
    tcase_add_loop_test(census, a_held_lock_hides_only_its_own_part, 0, 3);
    tcase_add_test(census, the_programs_time_is_that_of_all_its_threads_and_no_others);
    tcase_add_test(census, nothing_is_told_beyond_the_size_given);
    tcase_add_test(census, a_poll_is_no_work_until_it_finds_some);
    tcase_add_test(census, a_census_may_be_taken_while_waits_come_and_go);
}
