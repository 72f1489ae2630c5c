/* Stopwatches, on node 1. */
#include "profiling/profiler.h"
#include "test/profiling/measuring.h"

static rsc_stopwatch *start(uint32_t measurement)
{
    rsc_stopwatch *stopwatch = NULL;
    ck_assert_ok(rsc_stopwatch_start(sim_profiler(1), &measurement, 1, &stopwatch));
    return stopwatch;
}

static struct rsc_bytes reading_of(rsc_stopwatch *stopwatch)
{
    struct rsc_bytes response = RSC_NO_BYTES;
    ck_assert_ok(rsc_stopwatch_read(stopwatch, &response));
    return response;
}

START_TEST(it_measures_from_its_start_and_keeps_the_domain_on_until_its_end)
{
    sim_start(2, NULL);
    rsc_kind kind = sim_kind(1, RSC_KIND_WORK, "copies", RSC_NO_KIND);
    rsc_recorder *worker = sim_recorder(1, RSC_ROLE_WORKER);
    rsc_probe_wake(worker);
    work_for(worker, kind, 1000);
    rsc_stopwatch *first = start(RSC_WORKER_TIME);
    work_for(worker, kind, 200);
    rsc_stopwatch *second = start(RSC_WORKER_TIME);
    work_for(worker, kind, 30);
    ck_assert_row(reading_of(first), RSC_WORKER_TIME, 0, .workers = 1, .wall_ns = 230,
                  .busy_ns = 230);
    rsc_stopwatch_destroy(first);
    sim_run(4);
    ck_assert_row(reading_of(second), RSC_WORKER_TIME, 0, .workers = 1, .wall_ns = 34,
                  .busy_ns = 30, .polling_ns = 4);
    rsc_stopwatch_destroy(second);
    ck_assert_int_eq(rsc_level_get(sim_profiler(1), RSC_DOMAIN_BGWORK), RSC_LEVEL_OFF);
}

START_TEST(it_sees_a_link_of_which_the_monitor_has_not_heard)
{
    sim_start(2, NULL);
    rsc_kind kind =
        sim_kind(1, RSC_KIND_MESSAGE, "hello", sim_kind(1, RSC_KIND_WORK, "handlers", RSC_NO_KIND));
    rsc_stopwatch *stopwatch = start(RSC_TRAFFIC);
    rsc_link *link = NULL;
    ck_assert_ok(rsc_link_create(sim_profiler(1), 0, &link));
    rsc_probe_received(link, kind, 64);
    ck_assert_row(reading_of(stopwatch), RSC_TRAFFIC, 0, .kind = "hello", .received = {1, 64});
    rsc_stopwatch_destroy(stopwatch);
}

START_TEST(it_has_the_episodes_of_its_own_time)
{
    sim_start(2, NULL);
    rsc_kind kind =
        sim_kind(1, RSC_KIND_MESSAGE, "hello", sim_kind(1, RSC_KIND_WORK, "handlers", RSC_NO_KIND));
    rsc_link *link = sim_link(1, 0);
    rsc_stopwatch *during = start(RSC_CONGESTION);
    struct rsc_send_stamp stamp;
    rsc_probe_queued(link, kind, 64, &stamp);
    rsc_probe_sent(link, &stamp);
    sim_run(RSCI_SECOND);
    ck_assert_uint_eq(ROW_OF(reading_of(during), RSC_CONGESTION, 0).ongoing, 1);
    rsc_probe_acknowledged(link, &stamp, NULL, 0);
    rsc_stopwatch *after = start(RSC_CONGESTION);
    ck_assert_uint_eq(ROW_OF(reading_of(during), RSC_CONGESTION, 0).ongoing, 0);
    uint32_t rows = 1;
    ck_assert_ok(rsc_response_rows(reading_of(after), RSC_CONGESTION, &rows, NULL));
    ck_assert_uint_eq(rows, 0);
    rsc_stopwatch_destroy(during);
    rsc_stopwatch_destroy(after);
}

START_TEST(what_the_host_cannot_see_is_absent)
{
    sim_start(2, NULL);
    sim_profiler(1)->host.send_evidence = RSC_EVIDENCE_NONE;
    sim_profiler(1)->host.least_levels[RSC_DOMAIN_BGWORK] = RSC_NO_LEVEL_SERVES;
    static const uint32_t unseen[] = {RSC_WORKER_TIME, RSC_CONGESTION, RSC_PEERS};
    for (size_t i = 0; i < RSCI_COUNT_OF(unseen); i++) {
        rsc_stopwatch *stopwatch = start(unseen[i]);
        struct rsc_bytes response = reading_of(stopwatch);
        uint32_t rows;
        ck_assert_int_eq(rsc_response_rows(response, unseen[i], &rows, NULL), RSC_ERR_NOT_MEASURED);
        response = SO_FAR(unseen[i]);
        ck_assert_int_eq(rsc_response_rows(response, unseen[i], &rows, NULL), RSC_ERR_NOT_MEASURED);
        rsc_stopwatch_destroy(stopwatch);
    }
}

START_TEST(what_only_the_monitor_can_read_is_refused)
{
    sim_start(2, NULL);
    static const uint32_t refused[] = {RSC_BARRIERS, RSC_WORKER_RECORDS, RSC_OP_STATUS, 8999};
    rsc_stopwatch *stopwatch = NULL;
    for (size_t i = 0; i < RSCI_COUNT_OF(refused); i++)
        ck_assert_int_eq(rsc_stopwatch_start(sim_profiler(1), &refused[i], 1, &stopwatch),
                         RSC_ERR_ARGUMENT);
}

SUITE(stopwatch)
{
    TCase *tests = sim_add_case(suite, "stopwatch");
    tcase_add_test(tests, it_measures_from_its_start_and_keeps_the_domain_on_until_its_end);
    tcase_add_test(tests, it_sees_a_link_of_which_the_monitor_has_not_heard);
    tcase_add_test(tests, it_has_the_episodes_of_its_own_time);
    tcase_add_test(tests, what_the_host_cannot_see_is_absent);
    tcase_add_test(tests, what_only_the_monitor_can_read_is_refused);
}
