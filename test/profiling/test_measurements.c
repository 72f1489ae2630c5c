/* A node's totals, field by field. */
#include <stdio.h>

#include "profiling/record/barrier_names.h"
#include "test/profiling/measuring.h"
#include "test/sim/random.h"

/* Each of these must give the same figures. */
enum way {
    WITHOUT_A_WINDOW,
    IN_A_WINDOW_ALONE,
    IN_A_WINDOW_UNDER_A_TRACE,
    WAYS
};

static struct rsc_request asked;
static rsc_ticket ticket;

static void start(enum way way, struct rsc_request request)
{
    const char *flags[] = {"-prof", NULL, "-prof=trace"};
    sim_start(2, flags[way]);
    asked = request;
    request.window = RSC_WINDOW_UNTIL_ENDED;
    ticket = way == WITHOUT_A_WINDOW ? 0 : open_request(request);
}
#define START(way, ...)                             \
    static const uint32_t wanted[] = {__VA_ARGS__}; \
    start(way, ABOUT_NODE(1, .measurements = wanted, .measurement_count = RSCI_COUNT_OF(wanted)))

static struct rsc_bytes result(void)
{
    return ticket ? end_request(ticket) : sim_answer(0, asked);
}

static rsc_recorder *recorder_of(struct rsc_recorder_options options)
{
    rsc_recorder *recorder = NULL;
    ck_assert_ok(rsc_recorder_create(sim_profiler(1), &options, &recorder));
    rsc_probe_wake(recorder);
    return recorder;
}

static rsc_memory_probe *memory_of(rsc_memory memory, const char *name)
{
    rsc_memory_probe *probe = NULL;
    ck_assert_ok(rsc_memory_probe_create(sim_profiler(1), memory, name, 1000, &probe));
    return probe;
}

START_TEST(each_worker_has_a_row_and_the_node_their_sum)
{
    START(_i, RSC_WORKERS, RSC_WORKER_TIME);
    rsc_kind copies = sim_kind(1, RSC_KIND_WORK, "copies", RSC_NO_KIND);
    rsc_recorder *lazy = recorder_of(RSC_RECORDER(RSC_ROLE_WORKER, "lazy"));
    work_for(lazy, copies, 10);
    rsc_probe_sleep(lazy);
    work_for(recorder_of(RSC_RECORDER(RSC_ROLE_WORKER, "keen")), copies, 200);
    sim_run(3);
    struct rsc_bytes response = result();
    ck_assert_uint_eq(ROWS_OF(response, RSC_WORKERS), 2);
    ck_assert_row(response, RSC_WORKERS, 0, "keen", .thread = 1, .workers = 1, .wall_ns = 203,
                  .busy_ns = 200, .polling_ns = 3);
    ck_assert_row(response, RSC_WORKERS, 1, "lazy", .workers = 1, .wall_ns = 213, .busy_ns = 10,
                  .asleep_ns = 203);
    ck_assert_row(response, RSC_WORKER_TIME, 0, .workers = 2, .wall_ns = 416, .busy_ns = 210,
                  .polling_ns = 3, .asleep_ns = 203);
}

START_TEST(a_hog_has_the_overruns_and_its_victims_the_waits)
{
    START(_i, RSC_WORKER_KINDS);
    rsc_recorder *worker = recorder_of(RSC_RECORDER(RSC_ROLE_WORKER, "worker", .slice_ns = 100));
    rsc_kind hog = sim_kind(1, RSC_KIND_WORK, "hog", RSC_NO_KIND);
    rsc_kind victim = sim_kind(1, RSC_KIND_WORK, "victim", RSC_NO_KIND);
    rsc_kind part = sim_kind(1, RSC_KIND_STEP, "part", victim);
    uint64_t activated = rsc_probe_activate(sim_profiler(1));
    work_for(worker, hog, 200);
    work_for(worker, hog, 201);
    work_for(worker, hog, 1000);
    for (int i = 0; i < 2; i++) {
        rsc_probe_begin(worker, victim, activated);
        sim_run(1);
        rsc_probe_step(worker, part);
        sim_run(3);
        rsc_probe_end(worker, true);
    }
    rsc_probe_begin(worker, victim, 0);
    rsc_probe_end(worker, false);
    struct rsc_bytes response = result();
    ck_assert_uint_eq(ROWS_OF(response, RSC_WORKER_KINDS), 3);
    ck_assert_row(response, RSC_WORKER_KINDS, 0, "hog", .count = 3, .busy_ns = 1401,
                  .longest_ns = 1000, .durations = {[8] = 2, [10] = 1}, .overruns = 2,
                  .overrun_ns = 101 + 900);
    ck_assert_row(response, RSC_WORKER_KINDS, 1, "victim", .count = 2, .busy_ns = 8,
                  .longest_ns = 4, .durations = {[3] = 2}, .wait_ns = 1401 + 1405,
                  .longest_wait_ns = 1405, .empty_polls = 1);
    ck_assert_row(response, RSC_WORKER_KINDS, 2, "part", "victim", .count = 2, .busy_ns = 6,
                  .longest_ns = 3, .durations = {[2] = 2});
}

START_TEST(a_histogram_has_a_bucket_for_zero_and_none_above_the_last)
{
    START(IN_A_WINDOW_ALONE, RSC_TASK_KINDS);
    rsc_recorder *cpu = recorder_of(RSC_RECORDER(RSC_ROLE_PROCESSOR, "cpu"));
    rsc_kind task = sim_kind(1, RSC_KIND_OPERATION, "task", RSC_NO_KIND);
    const int64_t longest = (int64_t)1 << 41;
    const int64_t lengths[] = {0, 1, 2, 3, 4, longest};
    for (size_t i = 0; i < RSCI_COUNT_OF(lengths); i++)
        work_for(cpu, task, lengths[i]);
    ck_assert_row(result(), RSC_TASK_KINDS, 0, "task", .count = 6, .total_ns = longest + 10,
                  .longest_ns = longest, .durations = {1, 1, 2, 1, [RSC_BUCKETS - 1] = 1});
}

START_TEST(processors_are_busy_in_tasks_that_are_not_blocked)
{
    START(_i, RSC_PROCESSORS, RSC_PROCESSOR_TIME, RSC_TASK_KINDS);
    rsc_recorder *first = recorder_of(RSC_RECORDER(RSC_ROLE_PROCESSOR, "first", 71));
    rsc_recorder *second = recorder_of(RSC_RECORDER(RSC_ROLE_PROCESSOR, "second", 72));
    rsc_kind blocker = sim_kind(1, RSC_KIND_OPERATION, "blocker", RSC_NO_KIND);
    rsc_probe_ready_tasks(first, 9);
    rsc_probe_ready_tasks(first, 2);
    rsc_probe_ready_tasks(second, 5);
    rsc_probe_begin(second, sim_kind(1, RSC_KIND_OPERATION, "endless", RSC_NO_KIND), 0);
    rsc_probe_begin(first, blocker, 0);
    sim_run(30);
    uint64_t paused = rsc_probe_pause(first);
    sim_run(900);
    rsc_probe_resume(first, blocker, paused);
    sim_run(70);
    rsc_probe_end(first, true);
    struct rsc_bytes response = result();
    ck_assert_row(response, RSC_PROCESSORS, 0, "second", .thread = 1, .processor = 72,
                  .processors = 1, .wall_ns = 1000, .busy_ns = 1000, .ready_tasks = 5,
                  .peak_ready_tasks = 5);
    ck_assert_row(response, RSC_PROCESSORS, 1, "first", .processor = 71, .processors = 1,
                  .wall_ns = 1000, .busy_ns = 100, .ready_tasks = 2, .peak_ready_tasks = 9);
    ck_assert_row(response, RSC_PROCESSOR_TIME, 0, .processors = 2, .wall_ns = 2000,
                  .busy_ns = 1100, .ready_tasks = 7, .peak_ready_tasks = 9);
    ck_assert_row(response, RSC_TASK_KINDS, 0, "endless", .total_ns = 1000);
    ck_assert_row(response, RSC_TASK_KINDS, 1, "blocker", .count = 1, .total_ns = 100,
                  .longest_ns = 100, .durations = {[7] = 1});
}

START_TEST(memories_come_fullest_first)
{
    START(_i, RSC_MEMORIES);
    rsc_memory_probe *system = memory_of(5, "system");
    rsc_probe_memory_use(system, 900, 3);
    rsc_probe_memory_use(system, 100, 1);
    rsc_probe_memory_use(memory_of(6, "device"), 400, 2);
    struct rsc_bytes response = result();
    ck_assert_row(response, RSC_MEMORIES, 0, "device", .memory = 6, 1000, 400, 400, 2);
    ck_assert_row(response, RSC_MEMORIES, 1, "system", .memory = 5, 1000, 100, 900, 1);
}

/* See Note [Marks]. The last window of the model is never closed: it stands for "so far". */
START_TEST(random_overlapping_windows_each_have_their_own_peaks)
{
    enum {
        WINDOWS = 6
    };
    const uint32_t wanted[] = {RSC_PROCESSORS, RSC_TASK_KINDS, RSC_MEMORIES, RSC_PROCESSOR_TIME};
    struct peaks {
        rsc_ticket ticket;
        uint32_t first;
        uint64_t ready, longest, used;
    } model[WINDOWS + 1] = {0}, *ever = &model[WINDOWS];
    sim_start(2, "-prof");
    rsc_recorder *cpu = recorder_of(RSC_RECORDER(RSC_ROLE_PROCESSOR, "cpu"));
    rsc_kind task = sim_kind(1, RSC_KIND_OPERATION, "task", RSC_NO_KIND);
    rsc_memory_probe *memory = memory_of(5, "system");
    uint64_t seed = (uint64_t)_i;
    for (int step = 0; step < 400; step++) {
        uint64_t ready = random_below(&seed, 50), length = 1 + random_below(&seed, 50);
        uint64_t used = random_below(&seed, 50);
        rsc_probe_ready_tasks(cpu, ready);
        rsc_probe_memory_use(memory, used, 1);
        work_for(cpu, task, (int64_t)length);
        for (size_t i = 0; i <= WINDOWS; i++) {
            model[i].ready = RSCI_MAX(model[i].ready, ready);
            model[i].longest = RSCI_MAX(model[i].longest, length);
            model[i].used = RSCI_MAX(model[i].used, used);
        }
        struct peaks *one = &model[random_below(&seed, WINDOWS + 1)];
        if (one != ever && !one->ticket) {
            uint32_t first = (uint32_t)random_below(&seed, 4);
            *one = (struct peaks){
                OPEN_WINDOW(.measurements = wanted + first, .measurement_count = 4 - first), first,
                ready, 0, used};
            continue;
        }
        struct rsc_bytes got =
            one == ever
                ? sim_answer(0, ABOUT_NODE(1, .measurements = wanted, .measurement_count = 4))
                : end_request(one->ticket);
        one->ticket = 0;
        ck_assert_uint_eq(ROW_OF(got, RSC_PROCESSOR_TIME, 0).peak_ready_tasks, one->ready);
        if (one->first <= 2)
            ck_assert_uint_eq(ROW_OF(got, RSC_MEMORIES, 0).peak_used_bytes, one->used);
        if (one->first <= 1)
            ck_assert_uint_eq(ROW_OF(got, RSC_TASK_KINDS, 0).longest_ns, one->longest);
        if (one->first == 0)
            ck_assert_uint_eq(ROW_OF(got, RSC_PROCESSORS, 0).peak_ready_tasks, one->ready);
    }
}

START_TEST(a_subscription_starts_its_peaks_afresh_and_robs_no_window)
{
    START(IN_A_WINDOW_ALONE, RSC_WORKER_KINDS, RSC_PEERS);
    rsc_recorder *worker = recorder_of(RSC_RECORDER(RSC_ROLE_WORKER, "worker"));
    rsc_kind copies = sim_kind(1, RSC_KIND_WORK, "copies", RSC_NO_KIND);
    rsc_link *link = sim_link(1, 0);
    open_request(ABOUT_NODE(1, RSC_MEASURE(RSC_WORKER_KINDS, RSC_PEERS), EVERY(RSCI_MS)));
    const int64_t lengths[] = {300, 900, 100};
    for (size_t i = 0; i < RSCI_COUNT_OF(lengths); i++) {
        struct rsc_send_stamp stamp;
        uint64_t bytes = 2 * (uint64_t)lengths[i];
        rsc_probe_queued(link, copies, bytes, &stamp);
        work_for(worker, copies, lengths[i]);
        rsc_probe_acknowledged(link, &stamp, NULL, 0);
        sim_run(RSCI_MS - lengths[i]);
        ck_assert_uint_eq(ROW_OF(sim_response(i + 1), RSC_WORKER_KINDS, 0).longest_ns, lengths[i]);
        ck_assert_row(sim_response(i + 1), RSC_PEERS, 0, .peak_backlog_bytes = bytes,
                      .longest_latency_ns = lengths[i], .latencies = {1});
    }
    struct rsc_bytes whole = result();
    ck_assert_uint_eq(ROW_OF(whole, RSC_WORKER_KINDS, 0).longest_ns, 900);
    ck_assert_row(whole, RSC_PEERS, 0, .peak_backlog_bytes = 1800, .longest_latency_ns = 900,
                  .latencies = {3});
}

/* Node 1 sends to itself, so one row has every stage. */
START_TEST(five_messages_are_seen_at_each_stage_that_holds_them)
{
    START(_i, RSC_TRAFFIC, RSC_MESSAGE_KINDS, RSC_PEERS, RSC_AUDIT);
    rsc_recorder *worker = recorder_of(RSC_RECORDER(RSC_ROLE_WORKER, "worker"));
    rsc_kind halo =
        sim_kind(1, RSC_KIND_MESSAGE, "halo", sim_kind(1, RSC_KIND_WORK, "handlers", RSC_NO_KIND));
    rsc_link *link = sim_link(1, 1);
    struct rsc_send_stamp stamps[25];
    for (int i = 0; i < 25; i++)
        rsc_probe_queued(link, halo, 10, &stamps[i]);
    sim_run(5000);
    for (int i = 0; i < 20; i++) {
        rsc_probe_sent(link, &stamps[i]);
        if (i < 15)
            rsc_probe_received(link, halo, 10);
        if (i < 10)
            rsc_probe_handled(link, worker, halo, 10, 1, 100);
        if (i < 5)
            rsc_probe_acknowledged(link, &stamps[i], &stamps[i + 1], i == 0 ? 4000 : 0);
    }
    struct rsc_bytes response = result();
#define STAGES .queued = {25, 250}, {20, 200}, {5, 50}, {15, 150}, {10, 100}
    ck_assert_row(response, RSC_TRAFFIC, 0, "halo", .peer = 1, STAGES);
    ck_assert_row(response, RSC_MESSAGE_KINDS, 0, "halo", STAGES, .latency_ns = 21000,
                  .latencies = {[10] = 1, [13] = 4}, .handler_ns = 1000,
                  .handler_times = {[7] = 10});
    ck_assert_row(response, RSC_PEERS, 0, .peer = 1, .backlog_bytes = 200,
                  .peak_backlog_bytes = 250, .longest_latency_ns = 5000, .latencies = {1, 4});
    ck_assert_row(response, RSC_AUDIT, 0, .messages_queued = 25, .messages_handled = 10,
                  .messages_unacknowledged = 20,
                  .own_cpu_ns = ROW_OF(response, RSC_AUDIT, 0).own_cpu_ns);
}

START_TEST(a_kind_of_message_sums_its_peers)
{
    START(_i, RSC_MESSAGE_KINDS, RSC_PEERS);
    rsc_kind halo =
        sim_kind(1, RSC_KIND_MESSAGE, "halo", sim_kind(1, RSC_KIND_WORK, "handlers", RSC_NO_KIND));
    struct rsc_send_stamp stamp;
    rsc_probe_queued(sim_link(1, 0), halo, 10, &stamp);
    rsc_probe_queued(sim_link(1, 1), halo, 30, &stamp);
    struct rsc_bytes response = result();
    ck_assert_uint_eq(ROWS_OF(response, RSC_MESSAGE_KINDS), 1);
    ck_assert_row(response, RSC_MESSAGE_KINDS, 0, "halo", .queued = {2, 40});
    ck_assert_row(response, RSC_PEERS, 0, .peer = 1, 30, 30);
    ck_assert_row(response, RSC_PEERS, 1, .peer = 0, 10, 10);
}

START_TEST(an_episode_keeps_its_identity_across_a_subscriptions_cuts)
{
    const int64_t period = 100 * RSCI_MS;
    sim_start(2, NULL);
    rsc_kind halo = sim_kind(1, RSC_KIND_WORK, "halo", RSC_NO_KIND);
    rsc_link *link = sim_link(1, 0);
    open_request(ABOUT_NODE(1, RSC_MEASURE(RSC_CONGESTION, RSC_CONGESTION_KINDS), EVERY(period)));
    struct rsc_send_stamp stamp;
    int64_t began = rsc_probe_queued(link, halo, 10, &stamp);
    sim_run(period * 5 / 2);
    rsc_probe_acknowledged(link, &stamp, NULL, 0);
    sim_run(period * 3 / 2);
    ck_assert_uint_eq(ROWS_OF(sim_response(4), RSC_CONGESTION), 0);
    uint64_t episode = ROW_OF(sim.responses[0].bytes, RSC_CONGESTION, 0).episode;
    for (int i = 0; i < 3; i++) {
        int64_t age = RSCI_MIN((i + 1) * period, period * 5 / 2);
        ck_assert_uint_eq(ROWS_OF(sim.responses[i].bytes, RSC_CONGESTION), 1);
        ck_assert_row(sim.responses[i].bytes, RSC_CONGESTION, 0, .episode = episode,
                      .ongoing = i < 2, began, began + age, age, 10);
        ck_assert_row(sim.responses[i].bytes, RSC_CONGESTION_KINDS, 0, "halo", .episode = episode,
                      .messages = 1, .bytes = 10, .peak_age_ns = i == 2 ? age : 0);
    }
}

START_TEST(barriers_of_one_name_add_up_though_one_was_destroyed)
{
    START(_i, RSC_BARRIERS, RSC_BARRIER_LATECOMERS);
    rsc_barrier_probe *brief = barrier_of(1, 1, "step");
    rsc_barrier_probe *lasting = barrier_of(1, 2, "step");
    meet(brief, 0, 500);
    rsc_barrier_probe_destroy(brief);
    meet(lasting, 0, 100);
    meet(lasting, 1, 40);
    rsc_probe_trigger(lasting, &(struct rsc_arrival){0}, false);
    meet(barrier_of(1, 3, NULL), 1, 7);
    struct rsc_bytes response = result();
    ck_assert_row(response, RSC_BARRIERS, 0, "step", .generations = 4, 3, 640, 500);
    ck_assert_row(response, RSC_BARRIERS, 1, "", .generations = 1, 1, 7, 7);
    ck_assert_uint_eq(ROWS_OF(response, RSC_BARRIER_LATECOMERS), 3);
    ck_assert_row(response, RSC_BARRIER_LATECOMERS, 0, "step", .last_node = 0, 2, 600);
    ck_assert_row(response, RSC_BARRIER_LATECOMERS, 1, "step", .last_node = 1, 1, 40);
}

START_TEST(barrier_names_beyond_the_limit_share_a_row)
{
    START(_i, RSC_BARRIERS);
    for (uint64_t id = 1; id <= RSCI_MOST_BARRIER_NAMES + 10; id++) {
        char name[32];
        snprintf(name, sizeof name, "name %lu", id);
        meet(barrier_of(1, id, name), 0, 1);
    }
    meet(barrier_of(1, 5000, "name 7"), 0, 2);
    struct rsc_bytes response = result();
    ck_assert_uint_eq(ROWS_OF(response, RSC_BARRIERS), RSCI_MOST_BARRIER_NAMES + 1);
    ck_assert_row(response, RSC_BARRIERS, 0, "(other)", .generations = 10, 10, 10, 1);
    ck_assert_row(response, RSC_BARRIERS, 1, "name 7", .generations = 2, 2, 3, 2);
}

START_TEST(a_window_has_only_its_own_generations_and_timed_notices)
{
    sim_start(2, "-prof");
    rsc_barrier_probe *ours = barrier_of(1, 1, "step");
    rsc_barrier_probe *theirs = barrier_of(0, 2, NULL);
    meet(barrier_of(1, 3, "set-up"), 0, 5);
    meet(ours, 0, 900);
    rsc_probe_notified(theirs, 1, sim.now - 800);
    ticket = OPEN_WINDOW(RSC_MEASURE(RSC_BARRIERS, RSC_BARRIER_LATECOMERS, RSC_BARRIER_NOTICES));
    meet(ours, 1, 60);
    rsc_probe_notified(theirs, 2, sim.now - 30);
    rsc_probe_notified(theirs, 3, sim.now + 5); /* from a clock that is ahead */
    rsc_probe_notified(theirs, 4, INT64_MIN);
    struct rsc_bytes response = result();
    ck_assert(ROWS_OF(response, RSC_BARRIERS) == 1);
    ck_assert(ROWS_OF(response, RSC_BARRIER_LATECOMERS) == 1);
    ck_assert_row(response, RSC_BARRIERS, 0, "step", .generations = 1, 1, 60, 60);
    ck_assert_row(response, RSC_BARRIER_LATECOMERS, 0, "step", .last_node = 1, 1, 60);
    ck_assert_row(response, RSC_BARRIER_NOTICES, 0, .notices = 2, 30, 30);
    ck_assert_row(SO_FAR(RSC_BARRIER_NOTICES), RSC_BARRIER_NOTICES, 0, .notices = 3, 830, 800);
}

START_TEST(the_audit_balances_and_is_of_the_whole_run)
{
    sim_start(2, NULL);
    struct rsc_request request = ABOUT_NODE(1, RSC_MEASURE(RSC_AUDIT));
    sim_answer(1, request);
    sim_ask(1, ABOUT_NODE(1, RSC_MEASURE(RSC_WORKERS), EVERY(RSCI_MS)));
    ticket = OPEN_WINDOW(RSC_MEASURE(RSC_AUDIT));
    sim_answer(1, request);
    sim_run(3 * RSCI_MS);
    struct rsc_bytes response = result();
    uint64_t own_cpu_ns = ROW_OF(response, RSC_AUDIT, 0).own_cpu_ns;
    ck_assert_row(response, RSC_AUDIT, 0, .requests = 3, .responses = 2, .owed = 1,
                  .own_cpu_ns = own_cpu_ns);
}

SUITE(measurements)
{
    TCase *tests = sim_add_case(suite, "measurements");
    tcase_add_loop_test(tests, each_worker_has_a_row_and_the_node_their_sum, 0, WAYS);
    tcase_add_loop_test(tests, a_hog_has_the_overruns_and_its_victims_the_waits, 0, WAYS);
    tcase_add_test(tests, a_histogram_has_a_bucket_for_zero_and_none_above_the_last);
    tcase_add_loop_test(tests, processors_are_busy_in_tasks_that_are_not_blocked, 0, WAYS);
    tcase_add_loop_test(tests, memories_come_fullest_first, 0, WAYS);
    tcase_add_loop_test(tests, random_overlapping_windows_each_have_their_own_peaks, 0, 4);
    tcase_add_test(tests, a_subscription_starts_its_peaks_afresh_and_robs_no_window);
    tcase_add_loop_test(tests, five_messages_are_seen_at_each_stage_that_holds_them, 0, WAYS);
    tcase_add_loop_test(tests, a_kind_of_message_sums_its_peers, 0, WAYS);
    tcase_add_test(tests, an_episode_keeps_its_identity_across_a_subscriptions_cuts);
    tcase_add_loop_test(tests, barriers_of_one_name_add_up_though_one_was_destroyed, 0, WAYS);
    tcase_add_loop_test(tests, barrier_names_beyond_the_limit_share_a_row, 0, WAYS);
    tcase_add_test(tests, a_window_has_only_its_own_generations_and_timed_notices);
    tcase_add_test(tests, the_audit_balances_and_is_of_the_whole_run);
}
