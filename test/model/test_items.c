/* The items of the runs that test/interop/forge describes. */
#include <stdio.h>

#include "test/model/modelled.h"

START_TEST(a_traced_run_has_its_whole_critical_path)
{
    forge_traced();
    struct modelled *model = MODEL(0);
    ck_assert_has(model, operation,
                  "0: fill 13 13 14-20 after 0.2 by 0.1\n"
                  "0: copy 16 100 102-140 after 0.5 by 0.1\n"
                  "0: produce 15 20 40-100 after 0.4 by 0.1\n"
                  "0: main 10 10 10-390 waits 30 298 300 for b0.1\n");
    ck_assert_has(model, operation, "1: consume 19 145 150-220 after 0.8 by 0.1\n");
    ck_assert_has(model, operation, "2: reduce 200 225 230-290 after 0.9 by 0.9\n");
    ck_assert_uint_eq(COUNT(model, operation), 26);
    ck_assert_lists(model, instance,
                    "0: 4000000000000001 1048576 11 12-350 freed by 0.1\n"
                    "1: 4000400000000001 1048576 12 14-400 by 0.1\n");
    ck_assert_lists(model, trigger, "0: user 17 after 0.6 by 0.1\n0: merger 18 after 0.7 by 0.1\n");
    ck_assert_lists(model, generation, "0: step 1 last 2 25 280 280 296 by 1.1\n");
    ck_assert_lists(model, notice, "1: step 1 of 0 296-299\n2: step 1 of 0 296-299\n");
}

START_TEST(a_traced_run_has_its_background)
{
    forge_traced();
    struct modelled *model = MODEL(0);
    ck_assert_has(model, thread, "1: 0 cpu 0 1d00010000000000\n1: 1 worker 0 0\n");
    ck_assert_has(model, memory, "2: system 1e00020000000000 67108864\n");
    ck_assert_has(model, work, "0: network 49 50-55\n0: copies 109 110-140\n");
    ck_assert_has(model, message, "0: halo from 2 48 51-53\n");
    ck_assert_uint_eq(COUNT(model, work), 13);
    ck_assert_uint_eq(COUNT(model, message), 12);
    ck_assert_lists(model, region,
                    "0: solve 45-95\n0: kernel 50-70\n1: solve 155-215\n2: solve 235-285\n");
    ck_assert_lists(model, episode, "1: to 2 halo 160-260 age 80\n");
    ck_assert_lists(model, gap, "2: 1 7 360-370\n");
    ck_assert_has(model, bin, "0: 1 100-200 busy 35 polling 10 traced\n");
    ck_assert_has(model, bin,
                  "2: 0 300-400 busy 0 polling 0 traced\n2: 1 300-400 busy 5 polling 10\n");
}

static const char *const gauges[] = {
    "0: processors busy 0.8 at 0\n",   "0: processors busy 0 at 100\n",
    "0: processors busy 0.9 at 300\n", "0: workers busy 0.35 at 100\n",
    "0: workers busy 0 at 400\n",      "0: in use: system 1.04858e+06 at 100\n",
    "0: in use: system 0 at 400\n",    "1: sent 40960 at 0\n",
    "1: received 0 at 400\n",          "1: backlog 8192 at 200\n",
    "1: backlog to node 2 0 at 300\n", "2: residual 10 at 300\n",
};

START_TEST(a_binned_run_has_bins_gauges_and_episodes)
{
    forge_binned();
    struct modelled *model = MODEL(0);
    for (size_t i = 0; i < RSCI_COUNT_OF(gauges); i++)
        ck_assert_has(model, gauge, gauges[i]);
    ck_assert_uint_eq(COUNT(model, bin), 24);
    ck_assert_ptr_null(strstr(listed(model, "bin"), "traced"));
    ck_assert_uint_eq(COUNT(model, episode), 1);
    ck_assert_uint_eq(COUNT(model, operation) + COUNT(model, work) + COUNT(model, message), 0);
}

START_TEST(a_summary_has_one_bin_for_each_thread)
{
    forge_summary();
    struct modelled *model = MODEL(.nodes = "0");
    ck_assert_lists(model, bin, "0: 0 0-400 busy 170 polling 0\n0: 1 0-400 busy 50 polling 40\n");
    ck_assert_has(model, gauge, "0: sent 40960 at 0\n");
}

START_TEST(a_sample_has_weights_and_its_bins)
{
    forge_sampled();
    struct modelled *model = MODEL(.nodes = "1");
    ck_assert_lists(model, operation,
                    "1: tick 20 20 20-22 x5\n1: tick 45 45 45-47 x5\n"
                    "1: consume 19 145 150-220 after 0.8\n");
    ck_assert_lists(model, work, "1: network 49 50-55 x4\n");
    ck_assert_lists(model, message, "1: halo from 0 48 51-53 x4\n");
    ck_assert_has(model, bin, "1: 0 0-100 busy 20 polling 0\n");
}

START_TEST(a_killed_run_has_what_was_unfinished)
{
    forge_killed();
    struct modelled *model = MODEL(0);
    ck_assert_has(model, operation, "0: main 10 10 10-200 waits 30 200 200 for b0.1 unfinished\n");
    ck_assert_has(model, operation, "0: produce 15 20 40-100 after 0.4 by 0.1\n");
    ck_assert_has(model, operation, "1: consume 150 150 150-200 unfinished\n");
    ck_assert_uint_eq(COUNT(model, operation), 25);
    ck_assert_has(model, instance, "0: 4000000000000001 1048576 11 12-200 by 0.1\n");
    ck_assert_lists(model, episode, "1: to 2 halo 160-200 age 40 unfinished\n");
}

START_TEST(what_a_missing_node_had_is_not_claimed)
{
    (_i ? forge_partial : forge_traced)();
    struct modelled *model = MODEL(.nodes = _i ? NULL : "0,2");
    ck_assert_has(model, operation, "2: reduce 200 225 230-290 after 0.9\n");
    ck_assert(!rsci_items_have_event(model->items, EVENT_OF(0, 9)));
    ck_assert(!rsci_items_have_instance(model->items, INSTANCE_OF(1, 1)));
    struct rsci_memory_item memory = rsci_items_memory(model->items, MEMORY_OF(1, 0));
    ck_assert_str_eq(memory.name, "memory 0");
    ck_assert_uint_eq(memory.capacity_bytes, 0);
}

START_TEST(a_window_cuts_what_it_touches_and_leaves_out_the_rest)
{
    forge_traced();
    struct modelled *model = MODEL(.from = MS(120), .to = MS(152));
    ck_assert_lists(model, operation,
                    "0: copy 120 120 120-140 after 0.5 by 0.1\n"
                    "0: main 120 120 120-152 waits 120 152 152 for b0.1\n"
                    "1: consume 120 145 150-152 after 0.8 by 0.1\n");
    ck_assert_has(model, work, "0: copies 120 120-140\n0: network 149 150-152\n");
    ck_assert_has(model, bin, "0: 1 120-152 busy 11.2 polling 3.2 traced\n");
    ck_assert_has(model, gauge, "0: residual 1000 at 120\n");
    ck_assert_has(model, instance, " 120 120-152 ");
    ck_assert_uint_eq(COUNT(model, region) + COUNT(model, episode) + COUNT(model, notice), 0);
}

START_TEST(a_task_that_blocked_before_the_window_is_in_it)
{
    forge_killed();
    ck_assert_lists(MODEL(.from = MS(150), .to = MS(190), .nodes = "0"), operation,
                    "0: main 150 150 150-190 waits 150 190 190 for b0.1 unfinished\n");
}

START_TEST(a_second_run_gets_its_own_nodes_and_handles)
{
    struct forge forge = forge_begin(FORGED_RUN + 1, 0, 2, RSC_LEVEL_TRACE);
    forge_save(&forge, MS(400));
    ck_assert_int_eq(rename(FORGED_LOGS, "first"), 0);
    forge_traced();
    struct modelled *model = MODEL("first", .other_path = FORGED_LOGS);
    ck_assert_has(model, thread, "3: 0 cpu 0 1d00030000000000\n");
    ck_assert_has(model, operation, " after 2.9 by 2.9\n");
    ck_assert_has(model, operation, " for b2.1\n");
    ck_assert_has(model, instance, "3: 4000c00080000001 ");
    ck_assert_has(model, message, "2: halo from 4 ");
    ck_assert_has(model, generation, "2: step 1 last 4 ");
    ck_assert_has(model, notice, "4: step 1 of 2 ");
    ck_assert_has(model, episode, "3: to 4 halo ");
}

START_TEST(names_stay_as_they_are_but_for_bad_bytes)
{
    forge_odd_names();
    struct modelled *model = MODEL(0);
    const char *const kinds[] = {"operation", "work",  "message", "generation",
                                 "notice",    "gauge", "region",  "memory"};
    for (size_t i = 0; i < RSCI_COUNT_OF(kinds); i++) {
        ck_assert_contains(listed(model, kinds[i]), ": bad\ufffd\ufffd bytes ");
        ck_assert_contains(listed(model, kinds[i]), ": two\nlines ");
        ck_assert_contains(listed(model, kinds[i]), ": \u8ba1\u7b97 \u062d\u0633\u0627\u0628 ");
    }
    ck_assert_uint_eq(COUNT(model, operation), 22);
}

SUITE(items)
{
    TCase *tests = add_case(suite, "forged");
    tcase_add_checked_fixture(tests, NULL, model_release);
    tcase_add_test(tests, a_traced_run_has_its_whole_critical_path);
    tcase_add_test(tests, a_traced_run_has_its_background);
    tcase_add_test(tests, a_binned_run_has_bins_gauges_and_episodes);
    tcase_add_test(tests, a_summary_has_one_bin_for_each_thread);
    tcase_add_test(tests, a_sample_has_weights_and_its_bins);
    tcase_add_test(tests, a_killed_run_has_what_was_unfinished);
    tcase_add_loop_test(tests, what_a_missing_node_had_is_not_claimed, 0, 2);
    tcase_add_test(tests, a_window_cuts_what_it_touches_and_leaves_out_the_rest);
    tcase_add_test(tests, a_task_that_blocked_before_the_window_is_in_it);
    tcase_add_test(tests, a_second_run_gets_its_own_nodes_and_handles);
    tcase_add_test(tests, names_stay_as_they_are_but_for_bad_bytes);
}
