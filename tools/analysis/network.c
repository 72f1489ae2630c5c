#include "tools/analysis/network.h"

#include "base/counter.h"
#include "tools/load/figures.h"

enum {
    NUMBERS_A_KIND = 3 /* in an episode's list: kind, messages, bytes */
};

void rsci_volume_add(struct rsci_volume *volume, uint64_t messages, uint64_t bytes)
{
    rsci_accumulate(&volume->messages, messages);
    rsci_accumulate(&volume->bytes, bytes);
}

static const char *name_of(const struct rsci_totals *totals, uint64_t kind)
{
    return rsci_run_kind(totals->run, totals->log->node, kind).name;
}

void rsci_network_report_init(struct rsci_network_report *report, struct rsci_damage *damage)
{
    *report = (struct rsci_network_report){
        .congestion_start = INT64_MAX,
        .congestion_end = INT64_MIN,
        .kinds = RSCI_TABLE("kinds of message", damage),
        .inflows = RSCI_TABLE("peers", damage),
        .episodes = RSCI_TABLE("congestion episodes", damage),
        .targets = RSCI_TABLE("congested peers", damage),
        .target_kinds = RSCI_TABLE("kinds of congested message", damage),
    };
}

void rsci_network_report_change(struct rsci_network_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *before,
                                const struct rsci_record *now)
{
    if (now->type != RSCI_RECORD_TRAFFIC ||
        totals->log->levels[RSC_DOMAIN_NETWORK] < RSC_LEVEL_BINNED)
        return;
    uint64_t bytes =
        rsci_excess(now->traffic.queued_bytes, before ? before->traffic.queued_bytes : 0);
    rsci_axis_spread(totals->axis, rsci_change_start(totals, before, now), now->time, (double)bytes,
                     report->bytes_sent.amount);
}

static void add_traffic(struct rsci_network_report *report, const char *name,
                        const struct rsci_traffic_record *record)
{
    rsci_volume_add(&report->sent, record->queued, record->queued_bytes);
    rsci_volume_add(&report->handled, record->handled, record->handled_bytes);
    struct rsci_kind_traffic *kind =
        rsci_table_row(&report->kinds, RSCI_KEY((uintptr_t)name), sizeof *kind);
    if (kind) {
        kind->name = name;
        rsci_volume_add(&kind->sent, record->queued, record->queued_bytes);
        rsci_volume_add(&kind->handled, record->handled, record->handled_bytes);
    }
    struct rsci_inflow *inflow =
        record->queued ? rsci_table_row(&report->inflows, RSCI_KEY(record->peer), sizeof *inflow)
                       : NULL;
    if (inflow) {
        inflow->node = record->peer;
        rsci_volume_add(&inflow->sent, record->queued, record->queued_bytes);
    }
}

static void add_times(struct rsci_network_report *report, const char *name,
                      const struct rsci_message_time_record *record)
{
    struct rsci_kind_traffic *kind =
        rsci_table_row(&report->kinds, RSCI_KEY((uintptr_t)name), sizeof *kind);
    if (!kind)
        return;
    kind->name = name;
    rsci_accumulate(&kind->handler_ns, record->handler_ns);
    rsci_accumulate(&kind->wait_ns, record->wait_ns);
    for (size_t i = 0; record->waits && i < record->waits[0]; i++)
        rsci_accumulate(&kind->waits, record->waits[1 + i]);
}

static void note_age(struct rsci_network_report *report, uint64_t age_ns, uint64_t source,
                     uint64_t target)
{
    if (age_ns > report->oldest.age_ns)
        report->oldest = (struct rsci_oldest_message){age_ns, source, target};
}

/* Returns the name of the kind with most bytes. */
static const char *add_target_kinds(struct rsci_network_report *report,
                                    const struct rsci_totals *totals,
                                    struct rsci_congested_target *target,
                                    const struct rsci_episode_record *record)
{
    const uint64_t *list = record->kinds;
    const uint64_t *largest = NULL;
    for (size_t i = 0; i < list[0] / NUMBERS_A_KIND; i++) {
        const uint64_t *triple = &list[1 + i * NUMBERS_A_KIND];
        rsci_accumulate(&target->bytes, triple[2]);
        if (triple[0] == RSC_NO_KIND)
            continue; /* the smallest kinds, taken together */
        if (!largest || triple[2] > largest[2])
            largest = triple;
        const char *name = name_of(totals, triple[0]);
        struct rsci_congested_kind *kind = rsci_table_row(
            &report->target_kinds, RSCI_KEY(target->node, (uintptr_t)name), sizeof *kind);
        if (!kind)
            continue;
        kind->name = name;
        kind->target = target;
        rsci_volume_add(&kind->volume, triple[1], triple[2]);
        if (i < record->kind_ages[0])
            rsci_keep_largest(&kind->peak_age_ns, record->kind_ages[1 + i]);
    }
    return largest ? name_of(totals, largest[0]) : NULL;
}

static void add_to_target(struct rsci_congested_target *target,
                          const struct rsci_congested_span *episode)
{
    bool first = target->episodes == 0;
    rsci_accumulate(&target->episodes, episode->count);
    target->node = episode->target;
    /* Nodes are read one after another, so a source's episodes come together. */
    target->sources += first || target->last_source != episode->source;
    target->last_source = episode->source;
    target->start = first ? episode->start : RSCI_MIN(target->start, episode->start);
    target->end = first ? episode->end : RSCI_MAX(target->end, episode->end);
    rsci_accumulate(&target->length_ns, episode->length_ns);
    rsci_keep_largest(&target->peak_age_ns, episode->peak_age_ns);
    rsci_keep_largest(&target->peak_backlog_bytes, episode->peak_backlog_bytes);
}

static int64_t start_of(const struct rsci_episode_record *record)
{
    return record->start == RSCI_ABSENT ? record->time : RSCI_MIN(record->start, record->time);
}

uint64_t rsci_episode_ns(const struct rsci_episode_record *record)
{
    uint64_t extent_ns = (uint64_t)(record->time - start_of(record));
    return record->merged ? RSCI_MIN(record->merged_ns, extent_ns) : extent_ns;
}

static void add_episode(struct rsci_network_report *report, const struct rsci_totals *totals,
                        const struct rsci_episode_record *record)
{
    struct rsci_congested_target *target =
        rsci_table_row(&report->targets, RSCI_KEY(record->peer), sizeof *target);
    if (!target)
        return;
    struct rsci_congested_span episode = {
        .source = totals->log->node,
        .target = record->peer,
        .start = start_of(record),
        .end = record->time,
        .count = RSCI_MAX(record->merged, 1),
        .length_ns = rsci_episode_ns(record),
        .ongoing = record->ongoing != 0,
        .peak_age_ns = record->peak_age_ns,
        .peak_backlog_bytes = record->peak_backlog_bytes,
    };
    rsci_accumulate(&report->episode_count, episode.count);
    add_to_target(target, &episode);
    episode.what = add_target_kinds(report, totals, target, record);
    note_age(report, episode.peak_age_ns, episode.source, episode.target);
    report->congestion_start = RSCI_MIN(report->congestion_start, episode.start);
    report->congestion_end = RSCI_MAX(report->congestion_end, episode.end);
    rsci_axis_spread(totals->axis, episode.start, episode.end, (double)episode.length_ns,
                     report->links_congested.amount);

    struct rsci_congested_span *row =
        rsci_table_row(&report->episodes, RSCI_KEY(report->episodes.count), sizeof *row);
    if (row)
        *row = episode;
}

void rsci_network_report_total(struct rsci_network_report *report, const struct rsci_totals *totals,
                               const struct rsci_record *record)
{
    if (record->type == RSCI_RECORD_TRAFFIC)
        add_traffic(report, name_of(totals, record->traffic.kind), &record->traffic);
    else if (record->type == RSCI_RECORD_MESSAGE_TIME)
        add_times(report, name_of(totals, record->message_time.kind), &record->message_time);
    else if (record->type == RSCI_RECORD_LINK)
        note_age(report, record->link.peak_age_ns, totals->log->node, record->link.peer);
    else if (record->type == RSCI_RECORD_EPISODE && !record->episode.withdrawn)
        add_episode(report, totals, &record->episode);
}

void rsci_network_report_finish(struct rsci_network_report *report, const struct rsci_axis *axis)
{
    rsci_curve_over_job_time(&report->bytes_sent, axis);
    rsci_curve_over_job_time(&report->links_congested, axis);
    report->busiest = rsci_curve_peak(&report->bytes_sent, axis);

    rsci_table_rank(&report->kinds, report->sent.messages > 0
                                        ? offsetof(struct rsci_kind_traffic, sent.bytes)
                                        : offsetof(struct rsci_kind_traffic, handled.bytes));
    rsci_table_rank(&report->inflows, offsetof(struct rsci_inflow, sent.bytes));
    rsci_table_rank(&report->episodes, offsetof(struct rsci_congested_span, length_ns));
    rsci_table_rank(&report->targets, offsetof(struct rsci_congested_target, length_ns));
    rsci_table_rank(&report->target_kinds, offsetof(struct rsci_congested_kind, volume.bytes));
    for (size_t i = report->target_kinds.count; i-- > 0;) {
        struct rsci_congested_kind *kind = rsci_table_at(&report->target_kinds, i);
        kind->next = kind->target->kinds;
        kind->target->kinds = kind;
    }
}

void rsci_network_report_fini(struct rsci_network_report *report)
{
    rsci_table_fini(&report->kinds);
    rsci_table_fini(&report->inflows);
    rsci_table_fini(&report->episodes);
    rsci_table_fini(&report->targets);
    rsci_table_fini(&report->target_kinds);
}
