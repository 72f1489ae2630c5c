#include <pthread.h>

#include "test/runtime/fixture.h"

static rsc_event done;
static int runs; /* plain, since an item runs on one worker at a time */

static uint32_t count(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    runs++;
    return RSC_RT_WORK_MOVED;
}

/* For a pool of one worker: returns once it has run all that was queued. */
static void flush_worker(void)
{
    occupy_worker();
    free_worker();
}

START_TEST(activations_of_a_queued_item_count_as_one)
{
    start_runtime("-ll:bgwork 1");
    rsc_rt_work *work = new_work("counter", count, NULL);
    occupy_worker();
    for (int i = 0; i < 5; i++)
        MUST(rsc_rt_work_activate(work));
    free_worker();
    flush_worker();
    flush_worker();
    ck_assert_int_eq(runs, 1);
}
END_TEST

static uint32_t activate_self_once(rsc_rt_work *work, void *user)
{
    if (runs == 0) {
        MUST(rsc_rt_work_activate(work));
        MUST(rsc_rt_work_activate(work));
    }
    return count(work, user);
}

START_TEST(activation_while_running_gives_one_more_run)
{
    start_runtime("-ll:bgwork 1");
    MUST(rsc_rt_work_activate(new_work("twice", activate_self_once, NULL)));
    for (int i = 0; i < 3; i++)
        flush_worker();
    ck_assert_int_eq(runs, 2);
}
END_TEST

static char turns[16];

static uint32_t take_turn(rsc_rt_work *work, void *letter)
{
    (void)work;
    size_t taken = strlen(turns);
    turns[taken] = *(const char *)letter;
    if (taken == 8)
        trigger(done);
    return RSC_RT_WORK_MOVED | (taken < 6 ? RSC_RT_WORK_AGAIN : 0);
}

START_TEST(items_that_want_more_take_turns)
{
    static char letters[] = "abc";
    start_runtime("-ll:bgwork 1");
    done = new_event();
    occupy_worker();
    for (char *letter = letters; *letter; letter++)
        MUST(rsc_rt_work_activate(new_work("player", take_turn, letter)));
    free_worker();
    MUST(rsc_rt_wait(rt, done));
    ck_assert_str_eq(turns, "abcabcabc");
}
END_TEST

static int64_t expired_at_ns;

static uint32_t use_up_slice(rsc_rt_work *work, void *user)
{
    (void)user;
    while (!rsc_rt_work_expired(work))
        continue;
    expired_at_ns = rsci_monotonic_ns();
    trigger(done);
    return RSC_RT_WORK_MOVED;
}

START_TEST(each_run_gets_a_whole_slice)
{
    start_runtime("-ll:bgslice 20ms");
    rsc_rt_work *work = new_work("slicer", use_up_slice, NULL);
    for (int i = 0; i < 2; i++) {
        done = new_event();
        int64_t activated_ns = rsci_monotonic_ns();
        MUST(rsc_rt_work_activate(work));
        MUST(rsc_rt_wait(rt, done));
        ck_assert_int_ge(expired_at_ns - activated_ns, 20 * RSCI_MS);
    }
}
END_TEST

static const char *const pools[] = {
    "-ll:bgwork 4 -ll:bgspin 0",
    "-ll:bgwork 4 -ll:bgspin 20us",
    "-ll:bgwork 2 -ll:bgnuma 2 -ll:bgspin 0",
};

static pthread_barrier_t meeting;

static uint32_t meet(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    pthread_barrier_wait(&meeting);
    return RSC_RT_WORK_MOVED;
}

/* It hangs if any worker sleeps on while an item is queued. */
START_TEST(four_items_get_four_workers)
{
    start_runtime(pools[_i]);
    pthread_barrier_init(&meeting, NULL, 5);
    rsc_rt_work *items[4];
    for (int i = 0; i < 4; i++)
        items[i] = new_work("member", meet, NULL);
    for (int round = 0; round < 500; round++) {
        for (int i = 0; i < 4; i++)
            MUST(rsc_rt_work_activate(items[i]));
        pthread_barrier_wait(&meeting);
    }
}
END_TEST

enum {
    ACTIVATORS = 3,
    ACTIVATIONS = 20000
};

static atomic_int posted;
static atomic_int inside;

static uint32_t collect(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    if (atomic_fetch_add_explicit(&inside, 1, memory_order_relaxed) > 0)
        ck_abort_msg("an item is on two workers");
    int collected = atomic_exchange_explicit(&posted, 0, memory_order_relaxed);
    runs += collected;
    if (collected > 0 && runs == ACTIVATORS * ACTIVATIONS)
        trigger(done);
    atomic_fetch_sub_explicit(&inside, 1, memory_order_relaxed);
    return RSC_RT_WORK_MOVED;
}

static int32_t post(const struct rsc_rt_task *task)
{
    for (int i = 0; i < ACTIVATIONS; i++) {
        atomic_fetch_add_explicit(&posted, 1, memory_order_relaxed);
        MUST(rsc_rt_work_activate(task->user));
    }
    return 0;
}

START_TEST(no_activation_is_lost_and_no_two_runs_overlap)
{
    start_runtime("-ll:cpu 3 -ll:bgwork 3 -ll:bgspin 0");
    done = new_event();
    rsc_rt_work *work = new_work("collector", collect, NULL);
    for (uint32_t i = 0; i < ACTIVATORS; i++)
        run(cpu(i), post, work, NULL);
    MUST(rsc_rt_wait(rt, done));
}
END_TEST

SUITE(bgwork_items)
{
    TCase *items = add_runtime_case(suite, "items");
    tcase_add_test(items, activations_of_a_queued_item_count_as_one);
    tcase_add_test(items, activation_while_running_gives_one_more_run);
    tcase_add_test(items, items_that_want_more_take_turns);
    tcase_add_test(items, each_run_gets_a_whole_slice);
    tcase_add_loop_test(items, four_items_get_four_workers, 0, RSCI_COUNT_OF(pools));
    tcase_add_test(items, no_activation_is_lost_and_no_two_runs_overlap);
}
