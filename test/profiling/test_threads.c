/* Real threads on the real clock: the monitor, the writer, and probes that race with both. */
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "profiling/log/writer.h"
#include "test/sim/job.h"
#include "test/sim/logged.h"
#include "test/sim/responses.h"

#define BARRIER SIM_BARRIER(1, 1)

static rsc_profiler *profilers[2];
static uint32_t node_numbers[] = {0, 1};
static char latest_response[1 << 20];
static size_t latest_size;
static sem_t delivered;
static sem_t running;
static atomic_bool ending;
/* A node that has gone takes no more messages. */
static pthread_mutex_t lane = PTHREAD_MUTEX_INITIALIZER;
static bool lane_closed;

static rsc_status deliver(void *context, rsc_processor processor, uint32_t task, int32_t priority,
                          struct rsc_bytes response)
{
    (void)context, (void)processor, (void)task, (void)priority;
    latest_size = RSCI_MIN(response.size, sizeof latest_response);
    memcpy(latest_response, response.data, latest_size);
    sem_post(&delivered);
    return RSC_OK;
}

static rsc_status send_message(void *context, uint32_t node, struct rsc_bytes message)
{
    pthread_mutex_lock(&lane);
    if (!lane_closed)
        rsc_profiler_receive(profilers[node], *(uint32_t *)context, message);
    pthread_mutex_unlock(&lane);
    return RSC_OK;
}

static rsc_status locate_barrier(void *context, rsc_event event, uint64_t *barrier,
                                 uint32_t *generation, uint32_t *owner)
{
    (void)context;
    *barrier = BARRIER;
    *generation = (uint32_t)event;
    *owner = 1;
    return RSC_OK;
}

static void start(const char *flags)
{
    sem_init(&delivered, 0, 0);
    sem_init(&running, 0, 0);
    rsc_options *options = sim_options(flags);
    for (uint32_t node = 0; node < 2; node++) {
        struct rsc_host host = {sizeof host,
                                node,
                                2,
                                2,
                                SIM_RUN_ID,
                                .context = &node_numbers[node],
                                .deliver = deliver,
                                .send = send_message,
                                .locate_barrier = locate_barrier};
        ck_assert_ok(rsc_profiler_create(&host, options, &profilers[node]));
    }
    rsc_options_destroy(options);
    for (uint32_t node = 0; node < 2; node++)
        ck_assert_ok(rsc_profiler_start(profilers[node]));
}

static void finish(void)
{
    pthread_mutex_lock(&lane);
    lane_closed = true;
    pthread_mutex_unlock(&lane);
    for (uint32_t node = 0; node < 2; node++) {
        rsc_profiler_destroy(profilers[node]);
        profilers[node] = NULL;
    }
}

static struct rsc_bytes await_response(void)
{
    rsci_semaphore_wait(&delivered);
    return (struct rsc_bytes){latest_response, latest_size};
}

static struct rsc_bytes answer_to(struct rsc_request request)
{
    ck_assert_ok(rsc_ask(profilers[0], &request, NULL));
    return await_response();
}

/* A thread of node 1. */
struct worker {
    pthread_t thread;
    rsc_recorder *recorder;
    rsc_kind kind;
    rsc_link *link;
    rsc_barrier_probe *barrier;
    uint64_t items;
};

static void start_worker(struct worker *worker, void *(*run)(void *worker))
{
    ck_assert_ok(
        rsc_kind_register(profilers[1], RSC_KIND_WORK, "work", RSC_NO_KIND, &worker->kind));
    ck_assert_ok(rsc_recorder_create(
        profilers[1], &RSC_RECORDER(.role = RSC_ROLE_WORKER, .name = "worker"), &worker->recorder));
    ck_assert_ok(rsci_thread_start("worker", 0, run, worker, &worker->thread));
    rsci_semaphore_wait(&running);
}

static void *use_every_probe(void *argument)
{
    struct worker *worker = argument;
    rsc_recorder_bind(worker->recorder);
    sem_post(&running);
    for (; !atomic_load(&ending); worker->items++) {
        struct rsc_send_stamp stamp;
        struct rsc_arrival arrival;
        struct rsc_arrival merged = {0};
        rsc_probe_wake(worker->recorder);
        rsc_probe_begin(worker->recorder, worker->kind, rsc_probe_activate(profilers[1]));
        int64_t sent = rsc_probe_queued(worker->link, worker->kind, 8, &stamp);
        rsc_probe_handled(worker->link, worker->recorder, worker->kind, 8, sent, 1);
        rsc_probe_acknowledged(worker->link, &stamp, NULL, 0);
        rsc_probe_arrive(profilers[1], false, 0, 0, &arrival);
        rsc_probe_merge(worker->barrier, &merged, &arrival);
        rsc_probe_trigger(worker->barrier, &merged, false);
        rsc_probe_end(worker->recorder, true);
        rsc_probe_sleep(worker->recorder);
    }
    rsc_recorder_close(worker->recorder);
    return NULL;
}

START_TEST(many_windows_over_a_busy_thread_each_add_up)
{
    start(_i ? "-prof=trace -prof:interval 1ms -prof:buffer 256K" : NULL);
    struct worker worker = {0};
    ck_assert_ok(rsc_link_create(profilers[1], 0, &worker.link));
    ck_assert_ok(rsc_barrier_probe_create(profilers[1], BARRIER, 1, NULL, false, &worker.barrier));
    int64_t began = rsc_job_time_ns(profilers[0]);
    start_worker(&worker, use_every_probe);
    uint64_t measured_ns = 0;
    for (int i = 0; i < 200; i++) {
        struct rsc_bytes response = answer_to(ABOUT_NODE(
            1, RSC_MEASURE(RSC_WORKER_TIME, RSC_WORKER_KINDS, RSC_TRAFFIC, RSC_CONGESTION),
            FOR_THE_NEXT(200 * RSCI_US), .timeout_ns = 100 * RSCI_SECOND));
        struct rsc_worker_time time = ROW_OF(response, RSC_WORKER_TIME, 0);
        ck_assert_uint_eq(time.busy_ns + time.polling_ns + time.asleep_ns + time.descheduled_ns,
                          time.wall_ns);
        measured_ns += time.wall_ns;
    }
    atomic_store(&ending, true);
    pthread_join(worker.thread, NULL);
    ck_assert_uint_gt(measured_ns, 100 * 200 * RSCI_US);
    ck_assert_uint_lt(measured_ns, (rsc_job_time_ns(profilers[0]) - began) * 101 / 100);
    finish();
    if (!_i)
        return;
    logged_read(1);
    ck_assert_uint_eq(logged_at(RSCI_RECORD_KIND_TIME, -1)->kind_time.count, worker.items);
    ck_assert_uint_eq(logged_at(RSCI_RECORD_TRAFFIC, -1)->traffic.handled, worker.items);
    ck_assert_uint_eq(logged_at(RSCI_RECORD_BARRIER_LATE, -1)->barrier_late.times_last,
                      worker.items);
    ck_assert_uint_ge(logged_count(RSCI_RECORD_SPAN) + logged_count(RSCI_RECORD_MESSAGE) +
                          logged_count(RSCI_RECORD_GENERATION) +
                          logged_at(RSCI_RECORD_AUDIT, -1)->audit.records_lost,
                      3 * worker.items);
}

START_TEST(a_trigger_that_races_with_its_question_is_never_missed)
{
    start(NULL);
    rsc_barrier_probe *probe = NULL;
    ck_assert_ok(rsc_barrier_probe_create(profilers[1], BARRIER, 1, NULL, true, &probe));
    for (uint32_t generation = 1; generation <= 1000; generation++) {
        ck_assert_ok(rsc_ask(profilers[1], &ABOUT_GENERATION(BARRIER, generation), NULL));
        for (uint32_t spins = generation % 100 * 10; spins > 0; spins--)
            rsci_cpu_relax();
        int64_t triggered = rsc_probe_trigger(probe, &(struct rsc_arrival){0}, false);
        ck_assert_time(ROW_OF(await_response(), RSC_BARRIER_GENERATION, 0).triggered, triggered);
    }
    finish();
}

START_TEST(start_returns_with_job_time_inside_its_bound)
{
    start(NULL);
    int64_t before = rsc_job_time_ns(profilers[0]);
    struct rsc_response_info info =
        INFO_OF(answer_to(ABOUT_NODE(1, RSC_MEASURE(RSC_TRAFFIC), FOR_THE_NEXT(1))));
    ck_assert(info.clock_error.present);
    ck_assert_int_ge(info.until.ns + info.clock_error.ns, before);
    ck_assert_int_le(info.until.ns - info.clock_error.ns, rsc_job_time_ns(profilers[0]));
    ck_assert_int_eq(rsc_profiler_start(profilers[0]), RSC_ERR_STATE);
    finish();
}

START_TEST(the_writer_writes_or_counts_each_record_and_takes_the_last_chunks)
{
    enum {
        CHUNKS = 500,
        LAST_CHUNKS = 50
    };
    struct rsci_writer *writer = NULL;
    struct rsci_batch batch = {0};
    ck_assert_ok(rsci_writer_create((struct rsci_log_plan){"run", SIM_RUN_ID, 0, 0}, 1, &writer));
    ck_assert_ok(rsci_writer_start(writer));
    for (int i = 0; i < CHUNKS; i++) {
        if (i == CHUNKS - LAST_CHUNKS)
            rsci_writer_lift_bound(writer);
        rsci_batch_add(&batch, RSCI_RECORD_CLOCK, &(struct rsci_clock_record){.time = i});
        rsci_writer_submit(writer, RSCI_CARGO_TOTALS, &batch);
    }
    uint64_t lost = rsci_writer_records_lost(writer);
    rsci_writer_destroy(writer);
    rsci_batch_fini(&batch);
    logged_read(0);
    ck_assert_uint_eq(logged.record_count + lost, CHUNKS);
    ck_assert_int_eq(logged_at(RSCI_RECORD_CLOCK, -LAST_CHUNKS)->time, CHUNKS - LAST_CHUNKS);
}

#define BURNT_NS (60 * RSCI_MS)
static pthread_barrier_t together;

static void *burn(void *argument)
{
    struct worker *worker = argument;
    rsc_recorder_bind(worker->recorder);
    sem_post(&running);
    pthread_barrier_wait(&together);
    rsc_probe_wake(worker->recorder);
    rsc_probe_begin(worker->recorder, worker->kind, 0);
    int64_t end = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) + BURNT_NS;
    while (rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        continue;
    rsc_probe_end(worker->recorder, true);
    rsc_recorder_close(worker->recorder);
    return NULL;
}

START_TEST(waiting_for_a_core_is_descheduled_time)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one_core, &one_core), 0);
    start(_i ? "-prof" : NULL);
    struct worker workers[3] = {0};
    pthread_barrier_init(&together, NULL, 4);
    for (size_t i = 0; i < 3; i++)
        start_worker(&workers[i], burn);
    struct rsc_request window =
        ABOUT_NODE(1, RSC_MEASURE(RSC_WORKER_TIME), .window = RSC_WINDOW_UNTIL_ENDED);
    rsc_ticket ticket = 0;
    ck_assert_ok(rsc_ask(profilers[0], &window, &ticket));
    answer_to(ABOUT_NODE(1, RSC_MEASURE(RSC_WORKER_TIME))); /* so the window is open */
    pthread_barrier_wait(&together);
    for (size_t i = 0; i < 3; i++)
        pthread_join(workers[i].thread, NULL);
    ck_assert_ok(rsc_request_end(profilers[0], ticket));
    struct rsc_worker_time time = ROW_OF(await_response(), RSC_WORKER_TIME, 0);
    ck_assert_uint_gt(time.busy_ns, 2 * BURNT_NS);
    if (access("/proc/thread-self/schedstat", R_OK) == 0)
        ck_assert_uint_gt(time.descheduled_ns, 2 * BURNT_NS);
    else
        ck_assert_uint_eq(time.descheduled_ns, 0);
    finish();
}

/* Only a real clock takes the quick path through the probes, which counts durations one item late.
 */
START_TEST(short_items_are_all_counted_and_traced)
{
    enum {
        ITEMS = 5000
    };
    rsc_kind kinds[2];
    rsc_recorder *recorder;
    start("-prof=trace");
    ck_assert_ok(rsc_kind_register(profilers[1], RSC_KIND_WORK, "even", RSC_NO_KIND, &kinds[0]));
    ck_assert_ok(rsc_kind_register(profilers[1], RSC_KIND_WORK, "odd", RSC_NO_KIND, &kinds[1]));
    ck_assert_ok(rsc_recorder_create(
        profilers[1], &RSC_RECORDER(.role = RSC_ROLE_WORKER, .name = "worker"), &recorder));
    rsc_probe_wake(recorder);
    for (int i = 0; i < 2 * ITEMS; i++) {
        rsc_probe_begin(recorder, kinds[i % 2], 0);
        rsc_probe_end(recorder, true);
    }
    rsc_probe_sleep(recorder);
    finish();

    logged_read(1);
    for (int which = 0; which < 2; which++) {
        uint64_t durations[RSC_BUCKETS] = {0};
        uint64_t busy_ns = 0;
        for (size_t i = 0; i < logged.record_count; i++) {
            const struct rsci_record *record = &logged.records[i];
            if (record->type != RSCI_RECORD_SPAN || record->span.kind != kinds[which])
                continue;
            busy_ns += record->span.length_ns;
            durations[record->span.length_ns ? 64 - __builtin_clzl(record->span.length_ns) : 0]++;
        }
        struct rsci_kind_time_record totals =
            logged_latest(RSCI_RECORD_KIND_TIME, kinds[which])->kind_time;
        ck_assert_uint_eq(totals.count, ITEMS);
        ck_assert_uint_eq(totals.busy_ns, busy_ns);
        for (size_t i = 0; i < RSC_BUCKETS; i++)
            ck_assert_uint_eq(i < totals.durations[0] ? totals.durations[i + 1] : 0, durations[i]);
    }
}

SUITE(threads)
{
    TCase *tests = add_case(suite, "threads");
    tcase_add_loop_test(tests, many_windows_over_a_busy_thread_each_add_up, 0, 2);
    tcase_add_test(tests, a_trigger_that_races_with_its_question_is_never_missed);
    tcase_add_test(tests, short_items_are_all_counted_and_traced);
    tcase_add_test(tests, start_returns_with_job_time_inside_its_bound);
    tcase_add_test(tests, the_writer_writes_or_counts_each_record_and_takes_the_last_chunks);
    tcase_add_loop_test(tests, waiting_for_a_core_is_descheduled_time, 0, 2);
}
