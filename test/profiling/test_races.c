/* One node on real threads: levels that switch, threads that come and go, snapshots being renewed.
 */
#include <sched.h>
#include <stdatomic.h>

#include <rscope/annotations.h>
#include <rscope/snapshot.h>

#include "base/thread.h"
#include "test/profiling/measuring.h"
#include "test/sim/logged.h"
#include "test/sim/random.h"

static rsc_profiler *profiler;
static rsc_region *region;
static rsc_counter *counter;
static void (*take)(struct rsc_bytes response); /* on the monitor's thread */
static sem_t answered;
static atomic_bool ending;

static rsc_status deliver(void *context, rsc_processor processor, uint32_t task, int32_t priority,
                          struct rsc_bytes response)
{
    (void)context, (void)processor, (void)task, (void)priority;
    take(response);
    if (INFO_OF(response).number == 0 || INFO_OF(response).is_final)
        sem_post(&answered);
    return RSC_OK;
}

static void start(const char *flags, void (*taker)(struct rsc_bytes response))
{
    take = taker;
    sem_init(&answered, 0, 0);
    rsc_options *options = sim_options(flags);
    struct rsc_host host = {sizeof host, 0, 1, 1, SIM_RUN_ID, .deliver = deliver};
    ck_assert_ok(rsc_profiler_create(&host, options, &profiler));
    rsc_options_destroy(options);
    ck_assert_ok(rsc_profiler_start(profiler));
    ck_assert_ok(rsc_region_create(profiler, "region", NULL, &region));
    ck_assert_ok(rsc_counter_create(profiler, "counter", &counter));
}

/* Returns after the first response, when the window is known to be open. */
static rsc_ticket subscribe(struct rsc_request request)
{
    rsc_ticket ticket = 0;
    request.window = RSC_WINDOW_EVERY;
    request.window_ns = RSCI_MS;
    request.timeout_ns = 100 * RSCI_SECOND;
    ck_assert_ok(rsc_ask(profiler, &request, &ticket));
    rsci_semaphore_wait(&answered);
    return ticket;
}

static void unsubscribe(rsc_ticket ticket)
{
    ck_assert_ok(rsc_request_end(profiler, ticket));
    rsci_semaphore_wait(&answered);
}

/* ---- Switches ---- */

/* By the profiler's own clock, so a shorter record is of part of an item. */
#define SHORTEST_ITEM_NS (20 * RSCI_US)

static uint32_t subscribed;
static uint64_t records_had;
static atomic_bool item_awaited;
static sem_t item_done;
static uint64_t items;

static void assert_whole(int64_t start, int64_t end, int64_t *previous_end)
{
    if (start < *previous_end || end - start < SHORTEST_ITEM_NS)
        ck_abort_msg("an item from %ld to %ld follows one until %ld", start, end, *previous_end);
    *previous_end = end;
}

static void take_records(struct rsc_bytes response)
{
    static int64_t previous_end;
    struct rsc_span_record span;
    for (uint32_t i = 0; rsc_response_get(response, subscribed, i, &span, sizeof span) == RSC_OK;
         i++, records_had++)
        assert_whole(span.start_ns, span.end_ns, &previous_end);
    records_had += omitted_of(response, subscribed);
}

static void *run_items(void *recorder)
{
    rsc_kind kind = RSC_NO_KIND;
    ck_assert_ok(rsc_kind_register(profiler, RSC_KIND_WORK, "work", RSC_NO_KIND, &kind));
    rsc_probe_wake(recorder);
    for (; !atomic_load(&ending); items++) {
        rsc_probe_begin(recorder, kind, rsc_probe_activate(profiler));
        uint64_t begun = rsc_region_begin(region);
        int64_t end = rsc_job_time_ns(profiler) + SHORTEST_ITEM_NS + RSCI_US;
        while (rsc_job_time_ns(profiler) < end)
            rsci_cpu_relax();
        rsc_region_end(region, begun);
        rsc_probe_end(recorder, true);
        if (atomic_exchange(&item_awaited, false))
            sem_post(&item_done);
    }
    rsc_recorder_close(recorder);
    return NULL;
}

static void await_item(void)
{
    atomic_store(&item_awaited, true);
    rsci_semaphore_wait(&item_done);
}

static void assert_log_is_whole(void)
{
    int64_t span_end = 0;
    int64_t pass_end = 0;
    logged_read(0);
    for (const struct rsci_record *at = logged.records; at < logged.records + logged.record_count;
         at++) {
        if (at->type == RSCI_RECORD_SPAN)
            assert_whole(at->time - (int64_t)at->span.length_ns, at->time, &span_end);
        if (at->type == RSCI_RECORD_REGION)
            assert_whole(at->time - (int64_t)at->region.length_ns, at->time, &pass_end);
    }
    ck_assert(span_end > 0 && pass_end > 0);
}

/* The subscription keeps one of the two domains on, and the other really goes off. */
START_TEST(a_thousand_switches_under_load_leave_no_half_interval)
{
    const enum rsc_level levels[] = {RSC_LEVEL_OFF,    RSC_LEVEL_OFF,     RSC_LEVEL_SUMMARY,
                                     RSC_LEVEL_BINNED, RSC_LEVEL_SAMPLED, RSC_LEVEL_TRACE};
    subscribed = _i ? RSC_REGION_RECORDS : RSC_WORKER_RECORDS;
    sem_init(&item_done, 0, 0);
    start("-prof=trace -prof:sample 2 -prof:interval 1ms", take_records);
    rsc_recorder *recorder = NULL;
    ck_assert_ok(rsc_recorder_create(profiler, &RSC_RECORDER(RSC_ROLE_WORKER, "w"), &recorder));
    rsc_ticket ticket = subscribe(ABOUT_NODE(0, RSC_MEASURE(subscribed)));
    pthread_t thread;
    ck_assert_ok(rsci_thread_start("worker", 0, run_items, recorder, &thread));
    await_item();
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        enum rsc_level level = levels[random_below(&seed, RSCI_COUNT_OF(levels))];
        ck_assert_ok(rsc_level_set(profiler, RSC_DOMAIN_BGWORK, level));
        ck_assert_ok(rsc_level_set(profiler, RSC_DOMAIN_OPS, level));
        if (random_below(&seed, 2))
            await_item();
    }
    atomic_store(&ending, true);
    pthread_join(thread, NULL);
    unsubscribe(ticket);
    ck_assert_uint_eq(records_had, items);
    rsc_profiler_destroy(profiler);
    assert_log_is_whole();
}

/* ---- Threads that come and go ---- */

enum {
    THREADS = 1000,
    AT_ONCE = 8,
    PASSES = 3
};

static uint64_t passes_counted;
static int64_t change;

static void take_annotations(struct rsc_bytes response)
{
    if (ROWS_OF(response, RSC_REGIONS) > 0)
        passes_counted += ROW_OF(response, RSC_REGIONS, 0).count;
    records_had += ROWS_OF(response, RSC_REGION_RECORDS);
    change += ROW_OF(response, RSC_COUNTERS, 0).change;
}

static void *visit(void *unused)
{
    rsc_region *same = NULL;
    ck_assert_ok(rsc_region_create(profiler, "region", NULL, &same));
    for (int i = 0; i < PASSES; i++) {
        uint64_t begun = rsc_region_begin(same);
        rsc_counter_add(counter, -1);
        rsc_region_end(same, begun);
    }
    return unused;
}

START_TEST(a_thousand_short_lived_threads_are_all_accounted_for)
{
    const int all = THREADS * PASSES;
    start("-prof=trace", take_annotations);
    rsc_ticket ticket =
        subscribe(ABOUT_NODE(0, RSC_MEASURE(RSC_REGIONS, RSC_COUNTERS, RSC_REGION_RECORDS)));
    pthread_t threads[AT_ONCE];
    for (int i = 0; i < THREADS + AT_ONCE; i++) {
        if (i >= AT_ONCE)
            pthread_join(threads[i % AT_ONCE], NULL);
        if (i < THREADS)
            ck_assert_ok(rsci_thread_start("visitor", 0, visit, NULL, &threads[i % AT_ONCE]));
    }
    unsubscribe(ticket);
    rsc_profiler_destroy(profiler);
    ck_assert_uint_eq(passes_counted, all);
    ck_assert_uint_eq(records_had, all);
    ck_assert_int_eq(change, -all);
    logged_read(0);
    ck_assert_uint_eq(logged_count(RSCI_RECORD_REGION), all);
    ck_assert_uint_eq(logged_at(RSCI_RECORD_REGION_TIME, -1)->region_time.count, all);
    ck_assert_int_eq(logged_at(RSCI_RECORD_COUNTER, -1)->counter.value, -all);
}

/* ---- Snapshots ---- */

/* The queue only grows, and both halves of its length are alike. */
#define STEP 0x100000001U

static void *read_snapshots(void *finished)
{
    uint64_t latest = 0;
    for (int renewals = 0; renewals < 30; sched_yield()) {
        struct rsc_snapshot snapshot;
        if (rsc_snapshot_get(profiler, 0, &snapshot, sizeof snapshot) == RSC_ERR_NOT_YET)
            continue;
        if (snapshot.ready_tasks < latest || snapshot.ready_tasks % STEP != 0 ||
            snapshot.span_ns == 0 || !(snapshot.processors_busy <= 1))
            ck_abort_msg("a torn or backward snapshot: %#lx ready tasks", snapshot.ready_tasks);
        renewals += snapshot.ready_tasks > latest;
        latest = snapshot.ready_tasks;
    }
    atomic_fetch_add((atomic_int *)finished, 1);
    return NULL;
}

START_TEST(several_threads_read_a_snapshot_while_it_is_renewed)
{
    start("-prof=off -prof:interval 1ms", NULL);
    rsc_recorder *cpu = NULL;
    rsc_kind kind = RSC_NO_KIND;
    ck_assert_ok(rsc_recorder_create(profiler, &RSC_RECORDER(RSC_ROLE_PROCESSOR, "cpu"), &cpu));
    ck_assert_ok(rsc_kind_register(profiler, RSC_KIND_OPERATION, "task", RSC_NO_KIND, &kind));
    ck_assert_ok(rsc_watch(profiler, 0));
    pthread_t readers[3];
    atomic_int finished = 0;
    for (size_t i = 0; i < RSCI_COUNT_OF(readers); i++)
        ck_assert_ok(rsci_thread_start("reader", 0, read_snapshots, &finished, &readers[i]));
    for (uint64_t tasks = STEP; atomic_load(&finished) < (int)RSCI_COUNT_OF(readers);
         tasks += STEP) {
        rsc_probe_begin(cpu, kind, 0);
        rsc_probe_ready_tasks(cpu, tasks);
        sched_yield();
        rsc_probe_end(cpu, true);
    }
    for (size_t i = 0; i < RSCI_COUNT_OF(readers); i++)
        pthread_join(readers[i], NULL);
    rsc_profiler_destroy(profiler);
}

SUITE(races)
{
    TCase *tests = add_case(suite, "races");
    tcase_add_loop_test(tests, a_thousand_switches_under_load_leave_no_half_interval, 0, 2);
    tcase_add_test(tests, a_thousand_short_lived_threads_are_all_accounted_for);
    tcase_add_test(tests, several_threads_read_a_snapshot_while_it_is_renewed);
}
