#include <pthread.h>

#include "runtime/ids.h"
#include "test/runtime/fixture.h"

static rsc_event merge(const rsc_event *events, uint32_t count)
{
    rsc_event merged;
    MUST(rsc_rt_merge(rt, events, count, &merged));
    return merged;
}

START_TEST(user_event_triggers_once)
{
    start_runtime("");
    rsc_event event = new_event();
    EXPECT(rsc_rt_test(rt, event), RSC_ERR_NOT_YET);
    trigger(event);
    EXPECT(rsc_rt_trigger(rt, event, RSC_NO_EVENT), RSC_ERR_STATE);
    EXPECT(rsc_rt_poison(rt, event), RSC_ERR_STATE);
    MUST(rsc_rt_wait(rt, event));
}
END_TEST

START_TEST(deferred_trigger_takes_on_the_poison_and_uses_up_the_event)
{
    start_runtime("");
    bool poisons = _i;
    rsc_event after = new_event();
    rsc_event event = new_event();
    MUST(rsc_rt_trigger(rt, event, after));
    EXPECT(rsc_rt_poison(rt, event), RSC_ERR_STATE);
    EXPECT(rsc_rt_test(rt, event), RSC_ERR_NOT_YET);
    MUST(poisons ? rsc_rt_poison(rt, after) : rsc_rt_trigger(rt, after, RSC_NO_EVENT));
    EXPECT(rsc_rt_wait(rt, event), poisons ? RSC_ERR_POISONED : RSC_OK);
}
END_TEST

START_TEST(only_user_events_can_be_triggered)
{
    start_runtime("");
    rsc_event pending[] = {new_event(), new_event()};
    rsc_event finish = run(cpu(0), do_nothing, NULL, &RSC_RT_LAUNCH(.after = pending[0]));
    EXPECT(rsc_rt_trigger(rt, finish, RSC_NO_EVENT), RSC_ERR_STATE);
    EXPECT(rsc_rt_poison(rt, merge(pending, 2)), RSC_ERR_STATE);
    EXPECT(rsc_rt_poison(rt, new_barrier(1, 0).event), RSC_ERR_HANDLE);
}
END_TEST

START_TEST(merge_waits_for_its_last_input)
{
    start_runtime("");
    rsc_event done = new_event();
    rsc_event twice = new_event();
    struct rsc_rt_barrier barrier = new_barrier(1, 0);
    trigger(done);
    rsc_event merged = merge((rsc_event[]){done, twice, RSC_NO_EVENT, barrier.event, twice}, 5);
    trigger(twice);
    EXPECT(rsc_rt_test(rt, merged), RSC_ERR_NOT_YET);
    arrive(barrier, RSC_NO_EVENT);
    MUST(rsc_rt_wait(rt, merged));
}
END_TEST

START_TEST(merge_of_nothing_pending_has_triggered)
{
    start_runtime("");
    rsc_event done = new_event();
    trigger(done);
    MUST(rsc_rt_test(rt, merge(NULL, 0)));
    MUST(rsc_rt_test(rt, merge(&done, 1)));
    MUST(rsc_rt_test(rt, merge((rsc_event[]){done, RSC_NO_EVENT}, 2)));
}
END_TEST

START_TEST(merge_is_poisoned_without_waiting_for_the_rest)
{
    start_runtime("");
    rsc_event inputs[] = {new_event(), new_event(), new_event()};
    rsc_event merged = merge(inputs, 3);
    MUST(rsc_rt_poison(rt, inputs[1]));
    EXPECT(rsc_rt_wait(rt, merged), RSC_ERR_POISONED);
    EXPECT(rsc_rt_test(rt, merge(inputs, 3)), RSC_ERR_POISONED);
    MUST(rsc_rt_poison(rt, inputs[0]));
    trigger(inputs[2]);
    EXPECT(rsc_rt_test(rt, merged), RSC_ERR_POISONED);
}
END_TEST

/* Long enough to overflow any stack, if each link were a call. */
START_TEST(long_cascade_runs_on_a_worker)
{
    start_runtime("-prof -ll:bgwork 1");
    bool poisons = _i;
    rsc_event first = new_event();
    rsc_event last = first;
    for (int i = 0; i < 100000; i++) {
        rsc_event next = new_event();
        MUST(rsc_rt_trigger(rt, next, last));
        last = next;
    }
    occupy_worker();
    MUST(poisons ? rsc_rt_poison(rt, first) : rsc_rt_trigger(rt, first, RSC_NO_EVENT));
    EXPECT(rsc_rt_test(rt, last), RSC_ERR_NOT_YET);
    free_worker();
    EXPECT(rsc_rt_wait(rt, last), poisons ? RSC_ERR_POISONED : RSC_OK);
    ck_assert_uint_gt(worker_kind("event triggers").busy_ns, 0);
}
END_TEST

START_TEST(wide_fan_out_reaches_every_waiter)
{
    static atomic_int runs;
    static rsc_event finishes[5000];
    start_runtime("");
    rsc_event go = new_event();
    for (size_t i = 0; i < RSCI_COUNT_OF(finishes); i++)
        finishes[i] = run(cpu(0), count_run, &runs, &RSC_RT_LAUNCH(.after = go));
    trigger(go);
    MUST(rsc_rt_wait(rt, merge(finishes, RSCI_COUNT_OF(finishes))));
    ck_assert_int_eq(runs, RSCI_COUNT_OF(finishes));
}
END_TEST

START_TEST(old_handle_keeps_its_answer_when_its_slot_is_used_again)
{
    start_runtime("");
    rsc_event clean = new_event();
    trigger(clean);
    rsc_event poisoned = new_event();
    ck_assert_uint_eq(rsci_event_index(poisoned), rsci_event_index(clean));
    EXPECT(rsc_rt_poison(rt, clean), RSC_ERR_STATE);
    EXPECT(rsc_rt_test(rt, poisoned), RSC_ERR_NOT_YET);
    MUST(rsc_rt_poison(rt, poisoned));
    for (int i = 0; i < 100; i++)
        trigger(new_event());
    MUST(rsc_rt_test(rt, clean));
    EXPECT(rsc_rt_test(rt, poisoned), RSC_ERR_POISONED);
}
END_TEST

START_TEST(slot_retires_after_its_last_generation)
{
    start_runtime("");
    rsc_event last = RSC_NO_EVENT;
    for (uint32_t i = 0; i < RSCI_MAX_GENERATION; i++)
        trigger(last = new_event());
    ck_assert_uint_eq(rsci_generation_of(last), RSCI_MAX_GENERATION);
    rsc_event fresh = new_event();
    ck_assert_uint_eq(rsci_generation_of(fresh), 1);
    EXPECT(rsc_rt_test(rt, fresh), RSC_ERR_NOT_YET);
    MUST(rsc_rt_test(rt, last));
}
END_TEST

static rsc_event contested[2000];
static atomic_int wins;

static void *trigger_contested(void *unused)
{
    for (size_t i = 0; i < RSCI_COUNT_OF(contested); i++)
        wins += rsc_rt_trigger(rt, contested[i], RSC_NO_EVENT) == RSC_OK;
    return unused;
}

START_TEST(one_of_two_racing_triggers_wins)
{
    start_runtime("");
    for (size_t i = 0; i < RSCI_COUNT_OF(contested); i++)
        contested[i] = new_event();
    pthread_t rival;
    ck_assert_int_eq(pthread_create(&rival, NULL, trigger_contested, NULL), 0);
    trigger_contested(NULL);
    pthread_join(rival, NULL);
    ck_assert_int_eq(wins, RSCI_COUNT_OF(contested));
}
END_TEST

SUITE(rt_events)
{
    TCase *events = add_runtime_case(suite, "events");
    tcase_add_test(events, user_event_triggers_once);
    tcase_add_loop_test(events, deferred_trigger_takes_on_the_poison_and_uses_up_the_event, 0, 2);
    tcase_add_test(events, only_user_events_can_be_triggered);
    tcase_add_test(events, merge_waits_for_its_last_input);
    tcase_add_test(events, merge_of_nothing_pending_has_triggered);
    tcase_add_test(events, merge_is_poisoned_without_waiting_for_the_rest);
    tcase_add_loop_test(events, long_cascade_runs_on_a_worker, 0, 2);
    tcase_add_test(events, wide_fan_out_reaches_every_waiter);
    tcase_add_test(events, old_handle_keeps_its_answer_when_its_slot_is_used_again);
    tcase_add_test(events, slot_retires_after_its_last_generation);
    tcase_add_test(events, one_of_two_racing_triggers_wins);
}
