/* Traffic and congestion. Node 1 sends to node 2, and node 0 asks. */
#include <stdio.h>
#include <string.h>

#include "profiling/record/episodes.h"
#include "test/sim/job.h"
#include "test/sim/logged.h"
#include "test/sim/responses.h"

#define NETWORK RSC_MEASURE(RSC_TRAFFIC, RSC_CONGESTION, RSC_CONGESTION_KINDS)
#define PATIENCE_NS (50 * RSCI_MS)

#define ck_assert_episode(response, index, start, end, is_ongoing)            \
    do {                                                                      \
        struct rsc_congestion span = ROW_OF(response, RSC_CONGESTION, index); \
        ck_assert_int_eq(span.start_ns, start);                               \
        ck_assert_int_eq(span.end_ns, end);                                   \
        ck_assert_int_eq(span.ongoing, is_ongoing);                           \
    } while (0)

#define ck_assert_involved(response, index, name, expected_messages, expected_bytes)    \
    do {                                                                                \
        struct rsc_congestion_kind row = ROW_OF(response, RSC_CONGESTION_KINDS, index); \
        ck_assert_str_eq(row.kind, name);                                               \
        ck_assert_uint_eq(row.messages, expected_messages);                             \
        ck_assert_uint_eq(row.bytes, expected_bytes);                                   \
    } while (0)

static rsc_link *outbound;
static rsc_kind handlers;
static rsc_kind halo;
static rsc_kind ping;
static struct rsc_send_stamp stamps[64];
static size_t sent;
static size_t acknowledged;

static void start(const char *flags)
{
    sim_start(3, flags);
    handlers = sim_kind(1, RSC_KIND_WORK, "handlers", RSC_NO_KIND);
    halo = sim_kind(1, RSC_KIND_MESSAGE, "halo", handlers);
    ping = sim_kind(1, RSC_KIND_MESSAGE, "ping", handlers);
    outbound = sim_link(1, 2);
}

static struct rsc_send_stamp *stamp_of(size_t message)
{
    return &stamps[message % RSCI_COUNT_OF(stamps)];
}

static int64_t post(rsc_kind kind, uint64_t bytes)
{
    return rsc_probe_queued(outbound, kind, bytes, stamp_of(sent++));
}

static void acknowledge(uint64_t held_ns)
{
    const struct rsc_send_stamp *oldest = stamp_of(acknowledged++);
    rsc_probe_acknowledged(outbound, oldest, acknowledged < sent ? stamp_of(acknowledged) : NULL,
                           held_ns);
}

static void exchange(rsc_kind kind, uint64_t bytes, int64_t age_ns)
{
    post(kind, bytes);
    sim_run(age_ns);
    acknowledge(0);
}

static struct rsc_bytes so_far(void)
{
    return sim_answer(0, ABOUT_NODE(1, NETWORK));
}

static void open_window(int64_t ns)
{
    sim_ask(0, ABOUT_NODE(1, NETWORK, FOR_THE_NEXT(ns)));
}

START_TEST(traffic_is_counted_by_peer_and_kind_largest_first)
{
    start("-prof=trace");
    rsc_recorder *worker = sim_recorder(1, RSC_ROLE_WORKER);
    exchange(halo, 100, 10);
    exchange(halo, 200, 5000);
    ck_assert_int_eq(post(ping, 8), sim.now);
    rsc_probe_handled(outbound, worker, halo, 50, -7, 3);
    rsc_probe_handled(sim_link(1, 0), worker, halo, 9000, INT64_MIN, 3);
    struct rsc_bytes response = so_far();
    const struct rsc_traffic expected[] = {
        {"halo", 1, 0, .handled = {1, 9000}},
        {"halo", 1, 2, .queued = {2, 300}, .acknowledged = {2, 300}, .handled = {1, 50}},
        {"ping", 1, 2, .queued = {1, 8}}};
    ck_assert_uint_eq(ROWS_OF(response, RSC_TRAFFIC), 3);
    for (uint32_t i = 0; i < 3; i++) {
        struct rsc_traffic row = ROW_OF(response, RSC_TRAFFIC, i);
        ck_assert_msg(memcmp(&row, &expected[i], sizeof row) == 0, "row %u differs", i);
    }
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION), 0);

    sim_finish();
    logged_read(1);
    struct rsci_link_record link = logged_latest(RSCI_RECORD_LINK, 2)->link;
    ck_assert(link.backlog_bytes == 8 && link.peak_backlog_bytes == 200 &&
              link.peak_age_ns == 5000);
    ck_assert_list(link.ages, 2, 1, 1);
    struct rsci_traffic_record flow = logged_latest(RSCI_RECORD_TRAFFIC, 2)->traffic;
    ck_assert(flow.kind == halo && flow.acknowledged == 2 && flow.acknowledged_bytes == 300);
    struct rsci_message_record message = logged_at(RSCI_RECORD_MESSAGE, 0)->message;
    ck_assert(message.source == 2 && message.bytes == 50 && message.queued == -7);
    ck_assert_int_eq(logged_at(RSCI_RECORD_MESSAGE, 1)->message.queued, RSCI_ABSENT);
}

START_TEST(a_window_counts_only_its_own_traffic)
{
    start(_i ? "-prof" : NULL);
    ck_assert_int_eq(post(halo, 1), _i ? sim.now : INT64_MIN);
    post(ping, 1);
    open_window(100);
    acknowledge(0);
    post(halo, 20);
    sim_run(200);
    post(halo, 300);
    struct rsc_bytes response = sim_response(1);
    ck_assert_uint_eq(ROWS_OF(response, RSC_TRAFFIC), 1);
    ck_assert_uint_eq(ROW_OF(response, RSC_TRAFFIC, 0).acknowledged.bytes, 1);
    ck_assert_uint_eq(ROW_OF(response, RSC_TRAFFIC, 0).queued.bytes, 20);
    ck_assert_uint_eq(INFO_OF(response).level, RSC_LEVEL_BINNED);
    ck_assert_uint_eq(ROW_OF(so_far(), RSC_TRAFFIC, 0).queued.bytes, _i ? 321 : 20);
}

START_TEST(patience_grows_with_the_backlog)
{
    start("-prof");
    uint64_t bytes = _i ? 100 * RSCI_MIB : 0;
    int64_t allowed_ns = PATIENCE_NS + (int64_t)(bytes * RSCI_SECOND / (512 * RSCI_MIB));
    exchange(halo, bytes, allowed_ns);
    ck_assert_uint_eq(ROWS_OF(so_far(), RSC_CONGESTION), 0);
    exchange(halo, bytes, allowed_ns + 1);
    struct rsc_bytes response = so_far();
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION), 1);
    ck_assert_episode(response, 0, sim.now - allowed_ns - 1, sim.now, false);
}

START_TEST(an_episode_lasts_until_the_oldest_message_is_young)
{
    start(_i ? "-prof" : "-prof=summary"); /* with and without the monitor's own looks */
    exchange(ping, 5, 10);
    int64_t began = post(halo, 1000);
    post(ping, 8);
    sim_run(300 * RSCI_MS);
    post(halo, 2000);
    acknowledge(0);
    acknowledge(0);
    int64_t ended = sim.now;
    sim_run(RSCI_MS);
    acknowledge(0);
    struct rsc_bytes response = so_far();
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION), 1);
    ck_assert_episode(response, 0, began, ended, false);
    struct rsc_congestion episode = ROW_OF(response, RSC_CONGESTION, 0);
    ck_assert_uint_eq(episode.peer, 2);
    ck_assert_uint_eq(episode.peak_age_ns, 300 * RSCI_MS);
    ck_assert_uint_eq(episode.peak_backlog_bytes, 3008);
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION_KINDS), 2);
    ck_assert_involved(response, 0, "halo", 1, 1000);
    ck_assert_involved(response, 1, "ping", 1, 8);
}

START_TEST(the_peak_backlog_reaches_back_to_the_episodes_start)
{
    start("-prof");
    post(halo, 5000);
    post(ping, 8);
    acknowledge(0);
    sim_run(2 * PATIENCE_NS);
    ck_assert_uint_eq(ROW_OF(so_far(), RSC_CONGESTION, 0).peak_backlog_bytes, 5008);
}

START_TEST(a_peer_that_acknowledges_nothing_makes_an_ongoing_episode)
{
    start("-prof");
    int64_t began = post(halo, 70);
    post(halo, 30);
    sim_run(RSCI_SECOND);
    struct rsc_bytes response = so_far();
    ck_assert_episode(response, 0, began, sim.now, true);
    ck_assert_uint_eq(ROW_OF(response, RSC_CONGESTION, 0).peak_age_ns, RSCI_SECOND);
    ck_assert_involved(response, 0, "halo", 2, 100);
    logged_read(1);
    struct rsci_episode_record ongoing = logged_at(RSCI_RECORD_EPISODE, -1)->episode;
    ck_assert(ongoing.ongoing);

    acknowledge(0);
    acknowledge(0);
    sim_finish();
    logged_read(1);
    struct rsci_episode_record ended = logged_at(RSCI_RECORD_EPISODE, -1)->episode;
    ck_assert(!ended.ongoing && ended.start == ongoing.start && ended.peer == 2);
    ck_assert_int_eq(ended.time - ended.start, RSCI_SECOND);
    ck_assert_list(ended.kinds, 3, halo, 2, 100);
}

START_TEST(news_that_the_peer_sat_on_is_no_congestion)
{
    start(_i ? "-prof" : "-prof=summary");
    post(halo, 8);
    sim_run(RSCI_SECOND);
    acknowledge(RSCI_SECOND - RSCI_MS);
    ck_assert_uint_eq(ROWS_OF(so_far(), RSC_CONGESTION), 0);
    int64_t began = post(halo, 8);
    sim_run(RSCI_SECOND);
    acknowledge(RSCI_SECOND / 2);
    ck_assert_episode(so_far(), 0, began, began + RSCI_SECOND / 2, false);
}

START_TEST(the_log_withdraws_a_false_alarm)
{
    start("-prof");
    post(halo, 8);
    sim_run(RSCI_SECOND);
    acknowledge(RSCI_SECOND - RSCI_MS);
    sim_finish();
    logged_read(1);
    struct rsci_episode_record raised = logged_at(RSCI_RECORD_EPISODE, 0)->episode;
    struct rsci_episode_record last = logged_at(RSCI_RECORD_EPISODE, -1)->episode;
    ck_assert(raised.ongoing && !raised.withdrawn);
    ck_assert(last.withdrawn && last.start == raised.start);
}

START_TEST(episodes_towards_one_peer_never_overlap)
{
    start("-prof");
    int64_t began = post(halo, 8);
    sim_run(90 * RSCI_MS);
    post(halo, 8);
    sim_run(10 * RSCI_MS);
    acknowledge(0);
    int64_t between = sim.now;
    sim_run(100 * RSCI_MS);
    acknowledge(0);
    struct rsc_bytes response = so_far();
    ck_assert_episode(response, 0, began, between, false);
    ck_assert_episode(response, 1, between, sim.now, false);
    ck_assert_uint_ne(ROW_OF(response, RSC_CONGESTION, 0).episode,
                      ROW_OF(response, RSC_CONGESTION, 1).episode);
    ck_assert_uint_eq(ROW_OF(response, RSC_CONGESTION_KINDS, 1).episode,
                      ROW_OF(response, RSC_CONGESTION, 1).episode);
}

START_TEST(a_window_gives_the_episodes_that_overlap_it_whole)
{
    start("-prof");
    exchange(halo, 8, 2 * PATIENCE_NS);
    int64_t began = post(halo, 8);
    sim_run(RSCI_SECOND);
    open_window(100);
    sim_run(40);
    acknowledge(0);
    sim_run(60);
    ck_assert_uint_eq(ROWS_OF(sim_response(1), RSC_CONGESTION), 1);
    ck_assert_episode(sim_response(1), 0, began, sim.now - 60, false);
}

START_TEST(an_episode_ends_when_the_domain_goes_off)
{
    start(NULL);
    open_window(RSCI_SECOND);
    int64_t began = post(halo, 8);
    sim_run(3 * RSCI_SECOND);
    ck_assert_episode(sim_response(1), 0, began, began + RSCI_SECOND, true);
    acknowledge(0);
    struct rsc_bytes response = so_far();
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION), 1);
    ck_assert_episode(response, 0, began, began + RSCI_SECOND, false);
}

START_TEST(a_message_behind_an_uncounted_one_is_watched)
{
    start(NULL);
    open_window(10);
    post(halo, 8);
    sim_run(20);
    post(halo, 8);
    open_window(RSCI_SECOND);
    int64_t began = post(ping, 8);
    acknowledge(0);
    acknowledge(0);
    sim_run(RSCI_SECOND);
    ck_assert_episode(sim_response(2), 0, began, sim.now, true);
}

START_TEST(the_smallest_of_many_kinds_are_summed)
{
    start("-prof");
    for (unsigned bytes = 1; bytes <= 20; bytes++) {
        char name[16];
        snprintf(name, sizeof name, "%u", bytes * 3 % 20 + 1);
        post(sim_kind(1, RSC_KIND_MESSAGE, name, handlers), bytes * 3 % 20 + 1);
    }
    sim_run(RSCI_SECOND);
    struct rsc_bytes response = so_far();
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION_KINDS), RSCI_EPISODE_KINDS);
    ck_assert_involved(response, 0, "20", 1, 20);
    ck_assert_involved(response, 5, "(other)", 5, 15);
    ck_assert_involved(response, 15, "6", 1, 6);
}

START_TEST(episodes_that_are_no_longer_kept_are_counted)
{
    start("-prof:interval 1h");
    sim.nodes[1].stopped = true;
    for (int i = 0; i < RSCI_EPISODES_KEPT + 5; i++)
        exchange(halo, 0, PATIENCE_NS + 1);
    sim.nodes[1].stopped = false;
    uint32_t rows = 0;
    uint64_t omitted = 0;
    ck_assert_ok(rsc_response_rows(so_far(), RSC_CONGESTION, &rows, &omitted));
    ck_assert(rows == RSCI_EPISODES_KEPT && omitted == 5);
    sim_finish();
    logged_read(1);
    ck_assert_uint_eq(logged_count(RSCI_RECORD_EPISODE), RSCI_EPISODES_KEPT);
    ck_assert_uint_eq(logged_at(RSCI_RECORD_AUDIT, -1)->audit.records_lost, 5);
}

START_TEST(rows_beyond_the_limit_are_the_smallest_and_are_counted)
{
    start("-prof");
    rsc_link *links[] = {outbound, sim_link(1, 0), sim_link(1, 1)};
    uint64_t bytes = 0;
    for (size_t i = 0; i < RSCI_COUNT_OF(links); i++) {
        rsc_probe_queued(links[i], halo, ++bytes, stamps);
        rsc_probe_queued(links[i], ping, ++bytes, stamps);
    }
    struct rsc_bytes response =
        sim_answer(0, RSC_REQUEST(.subject = RSC_SUBJECT_JOB, RSC_MEASURE(RSC_TRAFFIC), .top = 4));
    uint32_t rows = 0;
    uint64_t omitted = 0;
    ck_assert_ok(rsc_response_rows(response, RSC_TRAFFIC, &rows, &omitted));
    ck_assert(rows == 4 && omitted == 2);
    ck_assert_uint_eq(ROW_OF(response, RSC_TRAFFIC, rows - 1).queued.bytes, omitted + 1);
}

START_TEST(a_window_sees_a_jam_that_began_before_it)
{
    start(NULL);
    exchange(ping, 8, RSCI_SECOND);
    post(halo, 100);
    post(halo, 200);
    post(ping, 8);
    sim_run(RSCI_SECOND);
    int64_t opened = sim.now;
    open_window(500 * RSCI_MS);
    sim_run(200 * RSCI_MS);
    acknowledge(0);
    sim_run(300 * RSCI_MS);
    struct rsc_bytes response = sim_response(1);
    ck_assert_uint_eq(ROW_OF(response, RSC_TRAFFIC, 0).queued.messages, 0);
    ck_assert_uint_eq(ROWS_OF(response, RSC_CONGESTION), 1);
    ck_assert_episode(response, 0, opened, sim.now, true);
    ck_assert_uint_eq(ROW_OF(response, RSC_CONGESTION, 0).peak_backlog_bytes, 308);
    ck_assert_involved(response, 0, "halo", 2, 300);
    ck_assert_involved(response, 1, "ping", 1, 8);
}

START_TEST(so_far_says_how_much_of_its_span_was_measured)
{
    start(NULL);
    for (int i = 0; i < 2; i++) {
        open_window(50 * RSCI_MS);
        sim_run(RSCI_SECOND);
        ck_assert_time(INFO_OF(sim_response(i + 1)).measured, 50 * RSCI_MS);
    }
    struct rsc_response_info info = INFO_OF(so_far());
    ck_assert_int_eq(info.until.ns - info.from.ns, 1050 * RSCI_MS);
    ck_assert_time(info.measured, 100 * RSCI_MS);
}

SUITE(network)
{
    TCase *tests = sim_add_case(suite, "network");
    tcase_add_test(tests, traffic_is_counted_by_peer_and_kind_largest_first);
    tcase_add_loop_test(tests, a_window_counts_only_its_own_traffic, 0, 2);
    tcase_add_loop_test(tests, patience_grows_with_the_backlog, 0, 2);
    tcase_add_loop_test(tests, an_episode_lasts_until_the_oldest_message_is_young, 0, 2);
    tcase_add_test(tests, the_peak_backlog_reaches_back_to_the_episodes_start);
    tcase_add_test(tests, a_peer_that_acknowledges_nothing_makes_an_ongoing_episode);
    tcase_add_loop_test(tests, news_that_the_peer_sat_on_is_no_congestion, 0, 2);
    tcase_add_test(tests, the_log_withdraws_a_false_alarm);
    tcase_add_test(tests, episodes_towards_one_peer_never_overlap);
    tcase_add_test(tests, a_window_gives_the_episodes_that_overlap_it_whole);
    tcase_add_test(tests, an_episode_ends_when_the_domain_goes_off);
    tcase_add_test(tests, a_message_behind_an_uncounted_one_is_watched);
    tcase_add_test(tests, the_smallest_of_many_kinds_are_summed);
    tcase_add_test(tests, episodes_that_are_no_longer_kept_are_counted);
    tcase_add_test(tests, rows_beyond_the_limit_are_the_smallest_and_are_counted);
    tcase_add_test(tests, a_window_sees_a_jam_that_began_before_it);
    tcase_add_test(tests, so_far_says_how_much_of_its_span_was_measured);
}
