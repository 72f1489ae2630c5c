#include "profiling/monitor/totals.h"

#include <stdlib.h>

#include "profiling/monitor/journal.h"
#include "profiling/monitor/sample.h"
#include "profiling/profiler.h"
#include "profiling/record/barrier.h"
#include "profiling/record/histogram.h"
#include "profiling/record/link.h"
#include "profiling/record/recorder.h"

static bool is_due(const struct rsci_domain *domain, enum rsc_level lowest, enum rsc_level highest)
{
    return domain->logged >= lowest && domain->logged <= highest;
}

static uint64_t sum_of(const struct rsci_kind_sample *kind)
{
    return kind->count + kind->busy_ns + kind->empty_polls;
}

static void add_kind(rsc_profiler *profiler, rsc_kind id, const struct rsci_kind_sample *kind)
{
    struct rsci_journal *journal = profiler->journal;
    struct rsci_kind_time_record record = {
        .time = (int64_t)rsci_now(profiler),
        .kind = id,
        .count = kind->count,
        .busy_ns = kind->busy_ns,
        .longest_ns = kind->longest_ns,
        .wait_ns = kind->wait_ns,
        .longest_wait_ns = kind->longest_wait_ns,
        .empty_polls = kind->empty_polls,
        .durations = kind->durations,
    };
    if (rsci_journal_is_news(journal, &journal->kind_logged[id], sum_of(kind)))
        rsci_journal_add(journal, RSCI_RECORD_KIND_TIME, &record);
}

static void add_threads(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest)
{
    uint32_t kind_count = profiler->journal->kinds_described + 1;
    struct rsci_kind_sample *kinds = calloc(kind_count, sizeof *kinds);
    if (!kinds)
        return; /* the next totals include these */
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        if (!is_due(recorder->domain, lowest, highest))
            continue;
        struct rsci_thread_time_record record =
            rsci_sample_recorder(profiler, recorder, kinds, kind_count);
        rsci_journal_add(profiler->journal, RSCI_RECORD_THREAD_TIME, &record);
    }
    bool kind_is_due[RSC_MAX_KINDS];
    for (rsc_kind id = 1; id < kind_count; id++)
        kind_is_due[id] = sum_of(&kinds[id]) > 0;
    /* A kind may run on workers and on processors, and its total is that of both. */
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        if (recorder->domain->logged != RSC_LEVEL_OFF && !is_due(recorder->domain, lowest, highest))
            rsci_sample_recorder(profiler, recorder, kinds, kind_count);
    }
    for (rsc_kind id = 1; id < kind_count; id++) {
        if (kind_is_due[id])
            add_kind(profiler, id, &kinds[id]);
    }
    free(kinds);
}

static void add_episode(struct rsci_journal *journal, const struct rsci_episode *episode)
{
    uint64_t kinds[1 + 3 * RSCI_EPISODE_KINDS] = {0};
    for (size_t i = 0; i < episode->kind_count; i++) {
        kinds[++kinds[0]] = episode->kinds[i].kind;
        kinds[++kinds[0]] = episode->kinds[i].messages;
        kinds[++kinds[0]] = episode->kinds[i].bytes;
    }
    struct rsci_episode_record record = {
        .time = (int64_t)episode->end,
        .start = (int64_t)episode->start,
        .peer = episode->peer,
        .ongoing = episode->ongoing,
        .peak_age_ns = episode->peak_age_ns,
        .peak_backlog_bytes = episode->peak_backlog_bytes,
        .kinds = kinds,
        .withdrawn = !rsci_episode_is_real(episode),
    };
    rsci_journal_add(journal, RSCI_RECORD_EPISODE, &record);
}

static void add_episodes(rsc_profiler *profiler)
{
    struct rsci_journal *journal = profiler->journal;
    struct rsci_episode episode;
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler) {
        if (rsci_link_review(link, &episode))
            add_episode(journal, &episode);
    }
    struct rsci_gap_record gap = {(int64_t)rsci_now(profiler), RSCI_ABSENT, RSCI_ABSENT, 0};
    for (uint64_t ended = rsci_episodes_ended(&profiler->episodes);
         journal->episodes_logged < ended;) {
        if (rsci_episodes_get(&profiler->episodes, journal->episodes_logged++, &episode))
            add_episode(journal, &episode);
        else
            gap.records++;
    }
    rsci_journal_add_gap(journal, gap);
}

static void add_link(struct rsci_journal *journal, int64_t now, rsc_link *link)
{
    uint64_t outbound = 0;
    for (struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next) {
        struct rsci_traffic_record record = {
            .time = now,
            .peer = link->peer,
            .kind = flow->kind,
            .sent = rsci_counter_get(&flow->sent.messages),
            .sent_bytes = rsci_counter_get(&flow->sent.bytes),
            .acknowledged = rsci_counter_get(&flow->acknowledged.messages),
            .acknowledged_bytes = rsci_counter_get(&flow->acknowledged.bytes),
            .handled = rsci_counter_get(&flow->handled.messages),
            .handled_bytes = rsci_counter_get(&flow->handled.bytes),
        };
        /* The bytes are in the sum, since they may have been read a moment before their message. */
        uint64_t sum =
            record.sent + record.sent_bytes + record.acknowledged + record.acknowledged_bytes;
        outbound += sum;
        if (rsci_journal_is_news(journal, &flow->logged,
                                 sum + record.handled + record.handled_bytes))
            rsci_journal_add(journal, RSCI_RECORD_TRAFFIC, &record);
    }
    uint64_t ages[1 + RSCI_AGE_BUCKETS] = {0};
    rsci_histogram_add(ages, link->ages, RSCI_AGE_BUCKETS);
    struct rsci_link_record record = {
        .time = now,
        .peer = link->peer,
        .backlog_bytes = rsci_counter_get(&link->backlog_bytes),
        .peak_backlog_bytes = rsci_counter_get(&link->peak_backlog_bytes),
        .peak_age_ns = rsci_counter_get(&link->peak_age_ns),
        .ages = ages,
    };
    if (rsci_journal_is_news(journal, &link->logged, outbound))
        rsci_journal_add(journal, RSCI_RECORD_LINK, &record);
}

static void add_network(rsc_profiler *profiler)
{
    int64_t now = (int64_t)rsci_now(profiler);
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler)
        add_link(profiler->journal, now, link);
    if (profiler->domains[RSCI_DOMAIN_NETWORK].logged >= RSC_LEVEL_BINNED)
        add_episodes(profiler);
}

static void add_latecomers(struct rsci_journal *journal, int64_t now, rsc_barrier_probe *probe)
{
    for (struct rsci_latecomer *late =
             atomic_load_explicit(&probe->latecomers, memory_order_acquire);
         late; late = late->next) {
        struct rsci_barrier_late_record record;
        if (!rsci_latecomer_read(late, &record) ||
            !rsci_journal_is_news(journal, &late->logged, record.times_last))
            continue;
        record.time = now;
        rsci_journal_add(journal, RSCI_RECORD_BARRIER_LATE, &record);
    }
}

void rsci_totals_add_barrier(rsc_profiler *profiler, rsc_barrier_probe *probe)
{
    struct rsci_journal *journal = profiler->journal;
    int64_t now = (int64_t)rsci_now(profiler);
    atomic_store_explicit(&probe->is_logged, true, memory_order_seq_cst);
    uint64_t reached = atomic_load_explicit(&probe->reached, memory_order_seq_cst);
    uint64_t timed = rsci_counter_get(&probe->timed);
    uint64_t total_ns = rsci_counter_get(&probe->total_ns);
    uint64_t longest_ns = rsci_counter_get(&probe->longest_ns);
    if (probe->is_owner) {
        struct rsci_barrier_record record = {
            now, probe->id, probe->name, reached, RSCI_MIN(timed, reached), total_ns, longest_ns};
        if (rsci_journal_is_news(journal, &probe->logged, reached + 1))
            rsci_journal_add(journal, RSCI_RECORD_BARRIER, &record);
        add_latecomers(journal, now, probe);
    } else if (rsci_journal_is_news(journal, &probe->logged, timed + total_ns)) {
        struct rsci_barrier_notices_record record = {now, probe->id, timed, total_ns, longest_ns};
        rsci_journal_add(journal, RSCI_RECORD_BARRIER_NOTICES, &record);
    }
}

void rsci_totals_add(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest)
{
    add_threads(profiler, lowest, highest);
    if (is_due(&profiler->domains[RSCI_DOMAIN_NETWORK], lowest, highest))
        add_network(profiler);
    if (is_due(&profiler->domains[RSCI_DOMAIN_BARRIER], lowest, highest)) {
        for (rsc_barrier_probe *probe;
             (probe = RSCI_LIST_POP(&profiler->changed_barriers, rsc_barrier_probe, in_changed));)
            rsci_totals_add_barrier(profiler, probe);
    }
}
