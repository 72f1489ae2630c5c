/* What the files of a simulated job say while it runs, which is what a kill would leave. */
#include <stdio.h>
#include <unistd.h>

#include "test/sim/logged.h"
#include "test/tools/kept.h"
#include "test/tools/stage.h"
#include "tools/load/run.h"

#define TICK_NS (50 * RSCI_MS)
#define INTERIM_FILES STAGE_LOGS "/*-0.interim*"

static rsc_recorder *worker;
static rsc_kind tick;
static rsc_kind once;

static void start(const char *flags)
{
    sim_start(1, flags);
    worker = sim_recorder(0, RSC_ROLE_WORKER);
    tick = sim_kind(0, RSC_KIND_WORK, "tick", RSC_NO_KIND);
    once = sim_kind(0, RSC_KIND_WORK, "once", RSC_NO_KIND);
}

static void run_item(rsc_kind kind, int64_t ns)
{
    rsc_probe_begin(worker, kind, 0);
    sim_run(ns);
    rsc_probe_end(worker, true);
}

/* The last of each that a reader meets. */
struct last_words {
    int64_t pulse;
    int64_t audit;
    int64_t span;
    uint64_t counts[RSC_MAX_KINDS];
};

static void hear(void *context, const struct rsci_record *record)
{
    struct last_words *words = context;
    if (record->type == RSCI_RECORD_PULSE)
        words->pulse = record->time;
    else if (record->type == RSCI_RECORD_AUDIT)
        words->audit = record->time;
    else if (record->type == RSCI_RECORD_SPAN)
        words->span = record->time;
    else if (record->type == RSCI_RECORD_KIND_TIME)
        words->counts[record->kind_time.kind] = record->kind_time.count;
}

static struct last_words last_words(void)
{
    struct last_words words = {0};
    struct rsci_run run;
    ck_assert_ok(rsci_run_init(&run, STAGE_LOGS, NULL));
    const struct rsci_node_log *log = rsci_run_node(&run, 0);
    rsci_run_read(&run, log, 0, rsci_run_chunks(&run), hear, &words);
    ck_assert_uint_eq(run.damage.count, run.nodes_unfinished);
    rsci_run_fini(&run);
    return words;
}

static const char *const settings[] = {
    "-prof=summary",
    "-prof",
    "-prof=trace",
    "-prof:interval 250ms",
    "-prof:interval 501ms",
    "-prof:interval 3s",
    "-prof=trace -prof:interval 1h",
    "-prof=binned,bgwork=summary",
};

START_TEST(the_files_are_never_a_second_behind)
{
    const int64_t most_behind_ns = 750 * RSCI_MS;
    start(settings[_i]);
    for (uint64_t ticks = 1; sim.now < 8 * RSCI_SECOND; ticks++) {
        run_item(tick, TICK_NS);
        struct last_words words = last_words();
        ck_assert_int_le(sim.now - words.pulse, most_behind_ns);
        ck_assert_int_le(sim.now - words.audit, most_behind_ns);
        ck_assert_uint_le(ticks - words.counts[tick], most_behind_ns / TICK_NS);
        if (strstr(settings[_i], "trace"))
            ck_assert_int_le(sim.now - words.span, most_behind_ns);
    }
    sim_finish();
    ck_assert_uint_eq(files_like(STAGE_LOGS "/*").count, 1);
}

START_TEST(interim_files_do_not_grow_and_forget_nothing)
{
    start("-prof=summary -prof:stall 1h");
    sim_run(520 * RSCI_SECOND); /* past a checkpoint, and far from the next */
    run_item(once, 1);
    uint64_t log_bytes = files_like(logged_path(0)).bytes;
    for (int second = 0; second < 480; second++) {
        run_item(tick, RSCI_SECOND);
        struct file_sizes interim = files_like(INTERIM_FILES);
        ck_assert(interim.count <= 2 && interim.bytes < 64 * RSCI_KIB);
    }
    sim_run(RSCI_SECOND);
    ck_assert_uint_eq(files_like(logged_path(0)).bytes, log_bytes);
    struct last_words words = last_words();
    ck_assert(words.counts[once] == 1 && words.counts[tick] == 480);
}

START_TEST(a_wide_bin_is_logged_once_at_its_end)
{
    start("-prof:interval 10s");
    run_item(once, 1);
    for (int second = 0; second < 20; second++)
        run_item(tick, RSCI_SECOND);
    sim_run(RSCI_SECOND);
    logged_read(0);
    ck_assert_uint_eq(logged_count(RSCI_RECORD_KIND_TIME), 3);
    ck_assert_uint_eq(logged_count(RSCI_RECORD_THREAD_TIME), 2);
    ck_assert_int_eq(logged_latest(RSCI_RECORD_KIND_TIME, once)->time, 10 * RSCI_SECOND);
}

START_TEST(an_old_interim_file_yields_to_the_log)
{
    start("-prof=summary");
    run_item(tick, 2 * RSCI_SECOND);
    ck_assert_ok(rsc_level_set(sim_profiler(0), RSC_DOMAIN_BGWORK, RSC_LEVEL_BINNED));
    run_item(tick, RSCI_SECOND);
    sim_run(RSCI_SECOND);
    ck_assert_uint_eq(files_like(INTERIM_FILES).count, 1);
    struct last_words words = last_words();
    ck_assert_uint_eq(words.counts[tick], 2);
    ck_assert_int_eq(words.pulse, 4 * RSCI_SECOND);
}

START_TEST(later_files_stay_beside_the_first_after_a_change_of_directory)
{
    start("-prof=summary");
    ck_assert_int_eq(chdir(STAGE_LOGS), 0);
    sim_run(RSCI_SECOND);
    ck_assert_int_eq(chdir(".."), 0);
    ck_assert_uint_eq(files_like(INTERIM_FILES).count, 1);
}

SUITE(last_second)
{
    TCase *tests = sim_add_case(suite, "last second");
    tcase_add_loop_test(tests, the_files_are_never_a_second_behind, 0, RSCI_COUNT_OF(settings));
    tcase_add_test(tests, interim_files_do_not_grow_and_forget_nothing);
    tcase_add_test(tests, a_wide_bin_is_logged_once_at_its_end);
    tcase_add_test(tests, an_old_interim_file_yields_to_the_log);
    tcase_add_test(tests, later_files_stay_beside_the_first_after_a_change_of_directory);
}
