#include "profiling/monitor/journal.h"

#include <stdlib.h>

#include "base/status.h"
#include "profiling/monitor/preamble.h"
#include "profiling/monitor/totals.h"
#include "profiling/options.h"
#include "profiling/profiler.h"
#include "profiling/record/barrier.h"
#include "profiling/record/recorder.h"

#define FLUSH_PERIOD_NS (500 * RSCI_MS)
#define FIRST_CHECKPOINT_NS (250 * RSCI_MS)
#define SHORTEST_DRAIN_NS ((uint64_t)(200 * RSCI_US))
#define LONGEST_DRAIN_NS ((uint64_t)(5 * RSCI_MS))

enum {
    AIMED_FILL_PERCENT = 10
};

void rsci_journal_add(struct rsci_journal *journal, enum rsci_record_type type, const void *record)
{
    rsci_batch_add(&journal->batch, type, record);
    if (rsci_batch_full(&journal->batch))
        rsci_writer_submit(journal->writer, &journal->batch);
}

void rsci_journal_add_gap(struct rsci_journal *journal, struct rsci_gap_record gap)
{
    journal->other_losses += gap.records;
    if (gap.records > 0)
        rsci_journal_add(journal, RSCI_RECORD_GAP, &gap);
}

bool rsci_journal_is_news(const struct rsci_journal *journal, uint64_t *logged, uint64_t sum)
{
    const unsigned edition_shift = 48;
    uint64_t mark = sum + (journal->edition << edition_shift);
    bool is_news = sum > 0 && mark != *logged;
    *logged = mark;
    return is_news;
}

static bool any_domain_reaches(const rsc_profiler *profiler, enum rsc_level level)
{
    bool reaches = false;
    for (int domain = 0; domain < RSCI_DOMAINS; domain++)
        reaches |= profiler->domains[domain].logged >= level;
    return reaches;
}

static void add_names(rsc_profiler *profiler, int64_t now)
{
    struct rsci_journal *journal = profiler->journal;
    for (uint32_t count = rsci_kinds_count(&profiler->kinds);
         journal->kinds_described + 1 < count;) {
        rsc_kind id = ++journal->kinds_described;
        const struct rsci_kind *kind = &profiler->kinds.entries[id];
        struct rsci_kind_record record = {now, id, kind->kind_class, kind->inside, kind->name};
        rsci_journal_add(journal, RSCI_RECORD_KIND, &record);
    }
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        struct rsci_thread_record record = {now, recorder->thread, recorder->role, recorder->name};
        if (rsci_journal_is_news(journal, &recorder->described, 1))
            rsci_journal_add(journal, RSCI_RECORD_THREAD, &record);
    }
}

static void add_clock(rsc_profiler *profiler)
{
    struct rsc_time error = rsci_clock_error(profiler);
    struct rsci_clock_record record = {
        .time = (int64_t)rsci_now(profiler),
        .offset_ns = rsci_job_time(profiler, 0),
        .error_ns = error.present ? error.ns : RSCI_ABSENT,
    };
    rsci_journal_add(profiler->journal, RSCI_RECORD_CLOCK, &record);
}

void rsci_journal_clock_changed(rsc_profiler *profiler)
{
    if (!profiler->journal->has_clock || any_domain_reaches(profiler, RSC_LEVEL_BINNED))
        add_clock(profiler);
    profiler->journal->has_clock = true;
}

/* See Note [Editions]. */
static void notice_writer_losses(rsc_profiler *profiler, uint64_t now)
{
    struct rsci_journal *journal = profiler->journal;
    uint64_t lost = rsci_writer_records_lost(journal->writer) - journal->writer_losses_seen;
    if (lost == 0)
        return;
    journal->writer_losses_seen += lost;
    journal->edition++;
    size_t cursor = 0;
    for (rsc_barrier_probe *probe; (probe = rsci_map_next(&profiler->barriers, &cursor));)
        rsci_barrier_mark_changed(probe);
    journal->kinds_described = 0;
    if (journal->has_clock)
        add_clock(profiler);
    struct rsci_gap_record gap = {(int64_t)now, (int64_t)journal->last_flush, RSCI_ABSENT, lost};
    rsci_journal_add(journal, RSCI_RECORD_GAP, &gap);
}

static void add_from_ring(void *journal, enum rsci_record_type type, const void *record)
{
    rsci_journal_add(journal, type, record);
}

static unsigned drain_ring(rsc_profiler *profiler, struct rsci_ring *ring, int64_t thread)
{
    struct rsci_journal *journal = profiler->journal;
    unsigned fill_percent = rsci_ring_drain(ring, add_from_ring, journal);
    rsci_journal_add_gap(journal, (struct rsci_gap_record){(int64_t)rsci_now(profiler),
                                                           (int64_t)journal->last_drain, thread,
                                                           rsci_ring_take_drops(ring)});
    return fill_percent;
}

/* Comes back as soon as the fullest ring needs it to. */
static void drain(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct rsci_journal *journal = profiler->journal;
    uint64_t now = rsci_now(profiler);
    add_names(profiler, (int64_t)journal->last_drain);
    unsigned fullest = drain_ring(profiler, &profiler->detail.shared, RSCI_ABSENT);
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        unsigned fill_percent = drain_ring(profiler, &recorder->ring, (int64_t)recorder->thread);
        fullest = RSCI_MAX(fullest, fill_percent);
    }
    uint64_t rest_ns = rsci_excess(now, journal->last_drain) * AIMED_FILL_PERCENT / (fullest + 1);
    rest_ns = RSCI_MAX(RSCI_MIN(rest_ns, LONGEST_DRAIN_NS), SHORTEST_DRAIN_NS);
    journal->last_drain = now;
    rsci_timer_set(profiler, timer, now + rest_ns, drain);
}

static void add_audit(rsc_profiler *profiler, bool final)
{
    struct rsci_journal *journal = profiler->journal;
    struct rsci_audit_record record = {
        .time = (int64_t)rsci_now(profiler),
        .requests = rsci_counter_get(&profiler->ledger.requests),
        .responses = rsci_counter_get(&profiler->ledger.responses),
        .records_lost = journal->other_losses + rsci_writer_records_lost(journal->writer),
        .own_cpu_ns = profiler->monitor.cpu_ns + rsci_writer_cpu_ns(journal->writer),
        .final = final,
    };
    rsci_journal_add(journal, RSCI_RECORD_AUDIT, &record);
}

static void add_totals(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest)
{
    add_names(profiler, (int64_t)rsci_now(profiler));
    rsci_totals_add(profiler, lowest, highest);
}

/* A late monitor makes one wider bin, and then is back on the grid. */
static void end_bin(rsc_profiler *profiler, struct rsci_timer *timer)
{
    uint64_t interval_ns = profiler->journal->interval_ns;
    add_totals(profiler, RSC_LEVEL_BINNED, RSC_LEVEL_TRACE);
    add_audit(profiler, false);
    rsci_timer_set(profiler, timer, RSCI_ROUND_UP(rsci_now(profiler) + 1, interval_ns), end_bin);
}

/* A summary must not grow with the run, yet a killed run should leave one: so each checkpoint comes
 * twice as late as the one before. */
static void checkpoint(rsc_profiler *profiler, struct rsci_timer *timer)
{
    add_totals(profiler, RSC_LEVEL_SUMMARY, RSC_LEVEL_SUMMARY);
    add_audit(profiler, false);
    rsci_timer_set(profiler, timer, 2 * rsci_now(profiler), checkpoint);
}

static void flush(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct rsci_journal *journal = profiler->journal;
    uint64_t now = rsci_now(profiler);
    rsci_writer_submit(journal->writer, &journal->batch);
    notice_writer_losses(profiler, now);
    journal->last_flush = now;
    rsci_timer_set(profiler, timer, now + FLUSH_PERIOD_NS, flush);
}

void rsci_journal_barrier_ended(rsc_profiler *profiler, rsc_barrier_probe *probe)
{
    if (profiler->domains[RSCI_DOMAIN_BARRIER].logged == RSC_LEVEL_OFF)
        return;
    rsci_totals_add_barrier(profiler, probe);
    struct rsci_barrier_unfinished_record record = {
        .time = (int64_t)rsci_now(profiler),
        .barrier = probe->id,
        .generation = atomic_load_explicit(&probe->reached, memory_order_relaxed) + 1,
        .missing_arrivals = probe->missing_arrivals,
        .absent_nodes = probe->absent_nodes,
    };
    if (record.missing_arrivals > 0)
        rsci_journal_add(profiler->journal, RSCI_RECORD_BARRIER_UNFINISHED, &record);
}

static void release(rsc_profiler *profiler)
{
    if (profiler->journal->writer)
        rsci_writer_destroy(profiler->journal->writer);
    rsci_batch_fini(&profiler->journal->batch);
    free(profiler->journal);
    profiler->journal = NULL;
}

/* The first chunk is written here and now, so that a disk that takes nothing is found at once. */
static rsc_status begin_file(rsc_profiler *profiler, const rsc_options *options,
                             uint64_t queue_bytes)
{
    struct rsci_journal *journal = profiler->journal;
    RSCI_TRY(rsci_writer_create(options->directory, profiler->host.run_id, profiler->host.node,
                                queue_bytes, &journal->writer));
    rsci_preamble_add(profiler, options);
    rsci_writer_submit(journal->writer, &journal->batch);
    if (rsci_writer_records_lost(journal->writer) > 0)
        return RSC_ERR_SYSTEM;
    return profiler->host.wake ? RSC_OK : rsci_writer_start(journal->writer);
}

rsc_status rsci_journal_open(rsc_profiler *profiler, const rsc_options *options,
                             uint64_t queue_bytes)
{
    struct rsci_journal *journal = profiler->journal = calloc(1, sizeof *journal);
    if (!journal)
        return RSC_ERR_NO_MEMORY;
    journal->interval_ns = options->interval_ns;
    rsc_status status = begin_file(profiler, options, queue_bytes);
    if (status != RSC_OK) {
        release(profiler);
        return status;
    }
    rsci_timer_set(profiler, &journal->flush, FLUSH_PERIOD_NS, flush);
    rsci_timer_set(profiler, &journal->checkpoint, FIRST_CHECKPOINT_NS, checkpoint);
    if (any_domain_reaches(profiler, RSC_LEVEL_BINNED))
        rsci_timer_set(profiler, &journal->bin, journal->interval_ns, end_bin);
    if (any_domain_reaches(profiler, RSC_LEVEL_TRACE))
        rsci_timer_set(profiler, &journal->drain, SHORTEST_DRAIN_NS, drain);
    return RSC_OK;
}

void rsci_journal_close(rsc_profiler *profiler)
{
    struct rsci_journal *journal = profiler->journal;
    rsci_writer_lift_bound(journal->writer);
    notice_writer_losses(profiler, rsci_now(profiler));
    drain(profiler, &journal->drain);
    add_totals(profiler, RSC_LEVEL_SUMMARY, RSC_LEVEL_TRACE);
    size_t cursor = 0;
    for (rsc_barrier_probe *probe; (probe = rsci_map_next(&profiler->barriers, &cursor));)
        rsci_journal_barrier_ended(profiler, probe);
    add_audit(profiler, true);
    rsci_writer_submit(journal->writer, &journal->batch);
    release(profiler);
}
