#include "test/runtime/fixture.h"

#define SPAN_NS (20 * RSCI_MS)

static rsc_event done;

static struct reply *ask_for_time(uint64_t window_ns)
{
    return ask(RSC_REQUEST(.subject = RSC_SUBJECT_NODE,
                           RSC_MEASURE(RSC_WORKER_TIME, RSC_WORKER_KINDS),
                           .window = window_ns ? RSC_WINDOW_NEXT : RSC_WINDOW_SO_FAR,
                           .window_ns = window_ns));
}

static struct rsc_worker_time worker_time(uint64_t window_ns)
{
    struct rsc_worker_time time = ROW_OF(await_reply(ask_for_time(window_ns)), RSC_WORKER_TIME, 0);
    ck_assert_uint_eq(time.busy_ns + time.polling_ns + time.asleep_ns + time.descheduled_ns,
                      time.wall_ns);
    return time;
}

/* In the thread's own time, so that a crowded machine changes nothing. */
static void burn(int64_t ns)
{
    int64_t end_ns = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) + ns;
    while (rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static uint32_t burn_a_span(rsc_rt_work *work, void *result)
{
    (void)work;
    burn(SPAN_NS);
    return *(const uint32_t *)result;
}

static uint32_t finish(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    trigger(done);
    return 0;
}

/* For a pool of one worker. */
static void run_to_its_end(rsc_rt_work *work)
{
    done = new_event();
    MUST(rsc_rt_work_activate(work));
    MUST(rsc_rt_work_activate(new_work("finish", finish, NULL)));
    MUST(rsc_rt_wait(rt, done));
}

START_TEST(time_is_absent_while_profiling_is_off)
{
    start_runtime("");
    ck_assert_absent(await_reply(ask_for_time(0)), RSC_WORKER_TIME, RSC_ERR_NOT_MEASURED);
}
END_TEST

START_TEST(idle_workers_are_asleep)
{
    start_runtime("-ll:bgwork 3");
    struct rsc_worker_time time;
    do /* until they have all got as far as sleeping */
        time = worker_time(SPAN_NS);
    while (time.asleep_ns < time.wall_ns);
    ck_assert_uint_eq(time.workers, 3);
    ck_assert_uint_ge(time.wall_ns, 3 * SPAN_NS * 9 / 10);
}
END_TEST

START_TEST(same_time_is_busy_if_it_moved_something_and_polling_if_not)
{
    start_runtime("-prof -ll:bgwork 1");
    run_to_its_end(new_work("poller", burn_a_span, &(uint32_t){0}));
    ck_assert_uint_ge(worker_time(0).polling_ns, SPAN_NS / 2);
    ck_assert_uint_eq(worker_kind("poller").busy_ns, 0);

    run_to_its_end(new_work("mover", burn_a_span, &(uint32_t){RSC_RT_WORK_MOVED}));
    struct rsc_worker_kind mover = worker_kind("mover");
    ck_assert_uint_eq(mover.count, 1);
    ck_assert_uint_ge(mover.busy_ns, SPAN_NS / 2);
    ck_assert_str_eq(mover.inside, "");
    ck_assert_uint_ge(worker_time(0).busy_ns, mover.busy_ns);
}
END_TEST

static uint32_t poll_in_vain(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    return RSC_RT_WORK_AGAIN;
}

START_TEST(window_shows_an_idle_poller_as_polling_without_any_flag)
{
    start_runtime("-ll:bgwork 1");
    run_to_its_end(new_work("poller", poll_in_vain, NULL));
    struct rsc_worker_time time = worker_time(10 * SPAN_NS);
    ck_assert_uint_gt(time.polling_ns, 0);
    ck_assert_uint_eq(time.asleep_ns, 0);
    /* The one poll that is under way at the end has not yet proved empty. */
    ck_assert_uint_lt(time.busy_ns, time.wall_ns / 2);
}
END_TEST

static uint32_t move_at_once(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    return RSC_RT_WORK_MOVED;
}

START_TEST(item_that_never_ends_is_seen_and_makes_others_wait)
{
    start_runtime("-prof -ll:bgwork 1");
    occupy_worker();
    rsc_rt_work *patient = new_work("patient", move_at_once, NULL);
    MUST(rsc_rt_work_activate(patient));
    struct rsc_bytes response = await_reply(ask_for_time(SPAN_NS));
    struct rsc_worker_kind busiest = ROW_OF(response, RSC_WORKER_KINDS, 0);
    ck_assert_str_eq(busiest.name, "occupant");
    ck_assert_uint_ge(busiest.busy_ns, SPAN_NS / 2);
    free_worker();
    run_to_its_end(patient);
    ck_assert_uint_ge(worker_kind("patient").wait_ns, SPAN_NS);
}
END_TEST

SUITE(bgwork_time)
{
    TCase *time = add_runtime_case(suite, "time");
    tcase_add_test(time, time_is_absent_while_profiling_is_off);
    tcase_add_test(time, idle_workers_are_asleep);
    tcase_add_test(time, same_time_is_busy_if_it_moved_something_and_polling_if_not);
    tcase_add_test(time, window_shows_an_idle_poller_as_polling_without_any_flag);
    tcase_add_test(time, item_that_never_ends_is_seen_and_makes_others_wait);
}
