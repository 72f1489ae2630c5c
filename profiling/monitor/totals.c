#include "profiling/monitor/totals.h"

#include <stdlib.h>

#include "base/hash.h"
#include "profiling/monitor/journal.h"
#include "profiling/monitor/sample.h"
#include "profiling/profiler.h"
#include "profiling/record/barrier.h"
#include "profiling/record/histogram.h"
#include "profiling/record/link.h"
#include "profiling/record/memory.h"
#include "profiling/record/recorder.h"
#include "profiling/record/regions.h"

struct level_range {
    enum rsc_level lowest;
    enum rsc_level highest;
};

static bool is_due(const rsc_profiler *profiler, enum rsc_domain domain, struct level_range range)
{
    enum rsc_level logged = profiler->journal->levels[domain];
    return logged >= range.lowest && logged <= range.highest;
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
        .overruns = kind->overruns,
        .overrun_ns = kind->overrun_ns,
    };
    if (rsci_journal_is_news(journal, &journal->kind_logged[id], sum_of(kind)))
        rsci_journal_add(journal, RSCI_RECORD_KIND_TIME, &record);
}

static void add_threads(rsc_profiler *profiler, struct level_range range)
{
    struct rsci_kind_samples kinds = {.count = profiler->journal->kinds_described + 1};
    kinds.of = calloc(kinds.count, sizeof *kinds.of);
    if (!kinds.of)
        return; /* the next totals include these */
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        if (!is_due(profiler, rsci_domain_of_role(recorder->role), range))
            continue;
        struct rsci_thread_time_record record = rsci_sample_recorder(recorder, &kinds);
        rsci_journal_add(profiler->journal, RSCI_RECORD_THREAD_TIME, &record);
    }
    bool kind_is_due[RSC_MAX_KINDS];
    for (rsc_kind id = 1; id < kinds.count; id++)
        kind_is_due[id] = sum_of(&kinds.of[id]) > 0;
    /* A kind may run on workers and on processors, and its total is that of both. */
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        if (!is_due(profiler, rsci_domain_of_role(recorder->role), range))
            rsci_sample_recorder(recorder, &kinds);
    }
    for (rsc_kind id = 1; id < kinds.count; id++) {
        if (kind_is_due[id])
            add_kind(profiler, id, &kinds.of[id]);
    }
    free(kinds.of);
}

static void add_memories(rsc_profiler *profiler)
{
    RSCI_LIST_EACH (probe, &profiler->memories, rsc_memory_probe, in_profiler) {
        uint64_t changes = atomic_load_explicit(&probe->changes, memory_order_acquire);
        struct rsci_memory_record record = {
            .time = (int64_t)rsci_now(profiler),
            .memory = probe->memory,
            .name = probe->name,
            .capacity_bytes = probe->capacity_bytes,
            .used_bytes = rsci_counter_get(&probe->used_bytes),
            .peak_used_bytes = rsci_peak_read(&probe->peak_used_bytes, false),
            .instances = rsci_counter_get(&probe->instances),
        };
        if (rsci_journal_is_news(profiler->journal, &probe->logged, changes + 1))
            rsci_journal_add(profiler->journal, RSCI_RECORD_MEMORY, &record);
    }
}

static void add_region(struct rsci_journal *journal, rsc_region *region)
{
    uint64_t durations[1 + RSC_BUCKETS] = {0};
    struct rsci_region_time_record record = rsci_region_read(region, false, durations);
    if (rsci_journal_is_news(journal, &journal->state_logged[record.kind],
                             record.count + record.total_ns))
        rsci_journal_add(journal, RSCI_RECORD_REGION_TIME, &record);
}

static void add_counter(rsc_profiler *profiler, const rsc_counter *counter)
{
    struct rsci_journal *journal = profiler->journal;
    uint64_t value = rsci_counter_get(&counter->value);
    struct rsci_counter_record record = {(int64_t)rsci_now(profiler), counter->state.kind,
                                         RSCI_MAX((int64_t)value, RSCI_ABSENT + 1)};
    /* Unlike a running sum it may be anything, and a zero is news too. */
    if (rsci_journal_is_news(journal, &journal->state_logged[record.kind],
                             rsci_hash_number(value) | 1))
        rsci_journal_add(journal, RSCI_RECORD_COUNTER, &record);
}

static void add_annotations(rsc_profiler *profiler)
{
    for (rsc_kind id = 1; id <= profiler->journal->kinds_described; id++) {
        rsc_region *region = rsci_kinds_state(&profiler->kinds, id, RSCI_KIND_REGION);
        const rsc_counter *counter = rsci_kinds_state(&profiler->kinds, id, RSCI_KIND_COUNTER);
        if (region)
            add_region(profiler->journal, region);
        if (counter)
            add_counter(profiler, counter);
    }
}

static void add_episode(const rsc_profiler *profiler, const struct rsci_episode *episode)
{
    uint64_t kinds[1 + 3 * RSCI_EPISODE_KINDS] = {0};
    uint64_t ages[1 + RSCI_EPISODE_KINDS] = {0};
    for (size_t i = 0; i < episode->kind_count; i++) {
        kinds[++kinds[0]] = episode->kinds[i].kind;
        kinds[++kinds[0]] = episode->kinds[i].messages;
        kinds[++kinds[0]] = episode->kinds[i].bytes;
        ages[++ages[0]] = episode->kinds[i].peak_age_ns;
    }
    struct rsci_episode_record record = {
        .time = (int64_t)episode->end,
        .start = (int64_t)episode->start,
        .peer = episode->peer,
        .ongoing = episode->ongoing,
        .peak_age_ns = episode->peak_age_ns,
        .peak_backlog_bytes = episode->peak_backlog_bytes,
        .kinds = kinds,
        .withdrawn = !rsci_episode_is_real(profiler, episode),
        .kind_ages = ages,
    };
    rsci_journal_add(profiler->journal, RSCI_RECORD_EPISODE, &record);
}

static void add_episodes(rsc_profiler *profiler)
{
    struct rsci_journal *journal = profiler->journal;
    struct rsci_episode episode;
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler) {
        if (rsci_link_review(link, &episode))
            add_episode(profiler, &episode);
    }
    struct rsci_gap_record gap = {(int64_t)rsci_now(profiler), RSCI_ABSENT, RSCI_ABSENT, 0};
    for (uint64_t ended = rsci_episodes_ended(&profiler->episodes);
         journal->episodes_logged < ended;) {
        if (rsci_episodes_get(&profiler->episodes, journal->episodes_logged++, &episode))
            add_episode(profiler, &episode);
        else
            gap.records++;
    }
    rsci_journal_add_gap(journal, gap);
}

/* The bytes are in it, since they may have been read a moment before their message. */
static uint64_t size_of(struct rsc_volume volume)
{
    return volume.messages + volume.bytes;
}

static void add_link(struct rsci_journal *journal, int64_t now, rsc_link *link)
{
    uint64_t outbound = 0;
    for (struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next) {
        struct rsc_volume queued = rsci_volume_read(&flow->queued);
        struct rsc_volume sent = rsci_volume_read(&flow->sent);
        struct rsc_volume acknowledged = rsci_volume_read(&flow->acknowledged);
        struct rsc_volume received = rsci_volume_read(&flow->received);
        struct rsc_volume handled = rsci_volume_read(&flow->handled);
        struct rsci_traffic_record record = {
            .time = now,
            .peer = link->peer,
            .kind = flow->kind,
            .queued = queued.messages,
            .queued_bytes = queued.bytes,
            .sent = sent.messages,
            .sent_bytes = sent.bytes,
            .acknowledged = acknowledged.messages,
            .acknowledged_bytes = acknowledged.bytes,
            .received = received.messages,
            .received_bytes = received.bytes,
            .handled = handled.messages,
            .handled_bytes = handled.bytes,
        };
        uint64_t sum = size_of(queued) + size_of(sent) + size_of(acknowledged);
        outbound += sum;
        if (rsci_journal_is_news(journal, &flow->logged,
                                 sum + size_of(received) + size_of(handled)))
            rsci_journal_add(journal, RSCI_RECORD_TRAFFIC, &record);
    }
    uint64_t ages[1 + RSC_COARSE_BUCKETS] = {0};
    rsci_histogram_add(ages, link->ages, RSC_COARSE_BUCKETS);
    struct rsci_link_record record = {
        .time = now,
        .peer = link->peer,
        .backlog_bytes = rsci_counter_get(&link->backlog_bytes),
        .peak_backlog_bytes = rsci_peak_read(&link->peak_backlog_bytes, false),
        .peak_age_ns = rsci_peak_read(&link->peak_age_ns, false),
        .ages = ages,
    };
    if (rsci_journal_is_news(journal, &link->logged, outbound))
        rsci_journal_add(journal, RSCI_RECORD_LINK, &record);
}

static void add_message_times(struct rsci_journal *journal, int64_t now,
                              const struct rsci_message_times *times)
{
    uint64_t latencies[1 + RSC_BUCKETS] = {0};
    uint64_t handler_times[1 + RSC_BUCKETS] = {0};
    uint64_t count = rsci_histogram_add(latencies, times->latencies.buckets, RSC_BUCKETS) +
                     rsci_histogram_add(handler_times, times->handlers.buckets, RSC_BUCKETS);
    struct rsci_message_time_record record = {
        .time = now,
        .kind = times->state.kind,
        .latency_ns = rsci_counter_get(&times->latencies.total_ns),
        .latencies = latencies,
        .handler_ns = rsci_counter_get(&times->handlers.total_ns),
        .handler_times = handler_times,
    };
    if (rsci_journal_is_news(journal, &journal->state_logged[record.kind],
                             count + record.latency_ns + record.handler_ns))
        rsci_journal_add(journal, RSCI_RECORD_MESSAGE_TIME, &record);
}

static void add_network(rsc_profiler *profiler)
{
    int64_t now = (int64_t)rsci_now(profiler);
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler)
        add_link(profiler->journal, now, link);
    for (rsc_kind id = 1; id <= profiler->journal->kinds_described; id++) {
        const struct rsci_message_times *times =
            rsci_kinds_state(&profiler->kinds, id, RSC_KIND_MESSAGE);
        if (times)
            add_message_times(profiler->journal, now, times);
    }
    if (profiler->journal->levels[RSC_DOMAIN_NETWORK] >= RSC_LEVEL_BINNED)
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
        if (journal->levels[RSC_DOMAIN_BARRIER] >= RSC_LEVEL_BINNED)
            add_latecomers(journal, now, probe);
    } else if (rsci_journal_is_news(journal, &probe->logged, timed + total_ns)) {
        struct rsci_barrier_notices_record record = {now, probe->id, timed, total_ns, longest_ns};
        rsci_journal_add(journal, RSCI_RECORD_BARRIER_NOTICES, &record);
    }
}

void rsci_totals_add(rsc_profiler *profiler, enum rsc_level lowest, enum rsc_level highest)
{
    struct level_range range = {lowest, highest};
    add_threads(profiler, range);
    if (is_due(profiler, RSC_DOMAIN_OPS, range)) {
        add_memories(profiler);
        add_annotations(profiler);
    }
    if (is_due(profiler, RSC_DOMAIN_NETWORK, range))
        add_network(profiler);
    if (is_due(profiler, RSC_DOMAIN_BARRIER, range)) {
        for (rsc_barrier_probe *probe;
             (probe = RSCI_LIST_POP(&profiler->changed_barriers, rsc_barrier_probe, in_changed));)
            rsci_totals_add_barrier(profiler, probe);
    }
}
