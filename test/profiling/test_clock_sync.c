/* Job time, against the simulation's true time. */
#include <stdlib.h>

#include "profiling/monitor/clock_sync.h"
#include "test/sim/job.h"
#include "test/sim/logged.h"
#include "test/sim/random.h"
#include "test/sim/responses.h"

static int64_t true_error_ns(uint32_t node)
{
    return llabs(rsc_job_time_ns(sim_profiler(node)) - sim.now);
}

START_TEST(the_stated_bound_covers_the_truth_all_over_a_deep_tree)
{
    enum {
        NODES = 300
    };
    sim_create((struct sim_plan){.nodes = NODES});
    uint64_t seed = 19;
    for (uint32_t node = 0; node < NODES; node++) {
        sim.nodes[node].latency_ns = (int64_t)(1 + random_below(&seed, 20)) * RSCI_US;
        sim.nodes[node].ahead_ns = node ? (int64_t)random_below(&seed, RSCI_SECOND) : 0;
        sim.nodes[node].drift_ppm = node ? (int64_t)random_below(&seed, 181) - 90 : 0;
    }
    for (int look = 0; look < 8; look++) {
        sim_run(look ? 450 * RSCI_MS : 20 * RSCI_MS);
        for (uint32_t node = 0; node < NODES; node++) {
            struct rsc_time bound = rsci_clock_error(sim_profiler(node));
            ck_assert(bound.present);
            ck_assert_int_le(true_error_ns(node), bound.ns);
            ck_assert_int_lt(bound.ns, look ? 500 * RSCI_US : 100 * RSCI_US);
        }
    }
}

START_TEST(the_bound_is_half_the_round_trip_and_comes_with_each_response)
{
    sim_create((struct sim_plan){2, "-prof", NULL});
    sim.nodes[0].latency_ns = sim.nodes[1].latency_ns = 100;
    sim_run(5000);
    ck_assert_int_eq(true_error_ns(1), 0);
    struct rsc_bytes response = sim_answer(1, ABOUT_NODE(1, RSC_MEASURE(RSC_TRAFFIC)));
    ck_assert_time(INFO_OF(response).clock_error, 100);
    sim_finish();
    logged_read(1);
    struct rsci_clock_record clock = logged_at(RSCI_RECORD_CLOCK, 0)->clock;
    ck_assert(clock.offset_ns == -sim.nodes[1].ahead_ns && clock.error_ns == 100);
}

START_TEST(a_clock_that_steps_is_followed_within_a_round)
{
    sim_start(2, NULL);
    sim.nodes[1].ahead_ns += 30 * RSCI_MS;
    sim_run(RSCI_SECOND);
    ck_assert_int_eq(true_error_ns(1), 0);
}

START_TEST(a_stopped_parent_gets_one_ping_and_leaves_the_bound_absent)
{
    sim_create((struct sim_plan){.nodes = 2});
    sim.nodes[0].stopped = true;
    sim_run(60 * RSCI_SECOND);
    ck_assert_uint_eq(sim.messages_sent, 1);
    ck_assert(!rsci_clock_error(sim_profiler(1)).present);
    sim.nodes[0].stopped = false;
    sim_run(0);
    ck_assert_int_eq(true_error_ns(1), 0);
}

START_TEST(a_ping_that_could_not_be_sent_is_tried_again)
{
    sim_create((struct sim_plan){.nodes = 2});
    sim.nodes[1].unplugged = true;
    sim_run(RSCI_MS);
    sim.nodes[1].unplugged = false;
    sim_run(RSCI_SECOND);
    ck_assert_int_eq(true_error_ns(1), 0);
}

START_TEST(without_a_renewal_the_bound_widens)
{
    sim_start(2, NULL);
    sim.nodes[0].stopped = true;
    sim_run(10 * RSCI_SECOND);
    ck_assert_time(rsci_clock_error(sim_profiler(1)), RSCI_MS);
}

SUITE(clock_sync)
{
    TCase *tests = sim_add_case(suite, "clock_sync");
    tcase_add_test(tests, the_stated_bound_covers_the_truth_all_over_a_deep_tree);
    tcase_add_test(tests, the_bound_is_half_the_round_trip_and_comes_with_each_response);
    tcase_add_test(tests, a_clock_that_steps_is_followed_within_a_round);
    tcase_add_test(tests, a_stopped_parent_gets_one_ping_and_leaves_the_bound_absent);
    tcase_add_test(tests, a_ping_that_could_not_be_sent_is_tried_again);
    tcase_add_test(tests, without_a_renewal_the_bound_widens);
}
