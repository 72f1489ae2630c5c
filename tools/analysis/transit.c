#include "tools/analysis/transit.h"

#include <math.h>
#include <string.h>

#include "tools/load/figures.h"

/* A stream of quick messages keeps a link busy too, and holds nothing up. */
#define LONG_AGE_NS RSCI_MS

/* What was acknowledged in each slot. */
struct link {
    uint32_t peer;
    uint64_t peak_backlog_bytes;
    double backlogs; /* as each bin ended: their sum, and that of their squares */
    double squared_backlogs;
    double messages[RSCI_AXIS_SLOTS];
    double bytes[RSCI_AXIS_SLOTS];
    double rough_ages_ns[RSCI_AXIS_SLOTS]; /* summed, by the middles of their buckets */
};

void rsci_transit_report_init(struct rsci_transit_report *report, struct rsci_damage *damage)
{
    *report = (struct rsci_transit_report){.slowest = RSCI_TABLE("slowest links", damage),
                                           .links = RSCI_TABLE("links of one node", damage)};
}

void rsci_transit_report_fini(struct rsci_transit_report *report)
{
    rsci_table_fini(&report->slowest);
    rsci_table_fini(&report->links);
}

static struct link *link_to(struct rsci_transit_report *report, const struct rsci_totals *totals,
                            uint64_t peer)
{
    struct link *link = peer < totals->run->node_count && peer != totals->log->node
                            ? rsci_table_row(&report->links, RSCI_KEY(peer), sizeof *link)
                            : NULL;
    if (link)
        link->peer = (uint32_t)peer;
    return link;
}

/* Each bucket is four times as wide as the one before. */
static double rough_ages_ns(const struct rsci_record *record)
{
    double sum_ns = 0;
    for (size_t i = 0; record && i < RSCI_MIN(record->link.ages[0], RSC_COARSE_BUCKETS); i++)
        sum_ns += ldexp((double)record->link.ages[1 + i], RSCI_AGE_FIRST_BITS - 1 + 2 * (int)i);
    return sum_ns;
}

void rsci_transit_report_change(struct rsci_transit_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *before,
                                const struct rsci_record *now)
{
    /* Only an acknowledgement tells how long a message was on its way. */
    if (totals->log->levels[RSC_DOMAIN_NETWORK] < RSC_LEVEL_BINNED ||
        totals->log->send_evidence != RSC_EVIDENCE_ACKNOWLEDGED)
        return;
    const struct rsci_axis *axis = totals->axis;
    int64_t from = rsci_change_start(totals, before, now);
    struct link *link;
    if (now->type == RSCI_RECORD_MESSAGE_TIME) {
        rsci_axis_spread(axis, from, now->time, RSCI_GROWTH(before, now, message_time.latency_ns),
                         report->ages_ns);
    } else if (now->type == RSCI_RECORD_LINK && (link = link_to(report, totals, now->link.peer))) {
        rsci_axis_spread(axis, from, now->time, rough_ages_ns(now) - rough_ages_ns(before),
                         link->rough_ages_ns);
        rsci_keep_largest(&link->peak_backlog_bytes, now->link.peak_backlog_bytes);
        link->backlogs += (double)now->link.backlog_bytes;
        link->squared_backlogs += pow((double)now->link.backlog_bytes, 2);
    } else if (now->type == RSCI_RECORD_TRAFFIC &&
               (link = link_to(report, totals, now->traffic.peer))) {
        rsci_axis_spread(axis, from, now->time, RSCI_GROWTH(before, now, traffic.acknowledged),
                         link->messages);
        rsci_axis_spread(axis, from, now->time,
                         RSCI_GROWTH(before, now, traffic.acknowledged_bytes), link->bytes);
    }
}

/* Only the sum of a node's ages is exact, so its links share that out by their histograms. */
static void find_scales(const struct rsci_transit_report *report, double scales[RSCI_AXIS_SLOTS])
{
    for (size_t slot = 0; slot < RSCI_AXIS_SLOTS; slot++) {
        double rough_ns = 0;
        for (size_t i = 0; i < report->links.count; i++)
            rough_ns +=
                ((const struct link *)rsci_table_at(&report->links, i))->rough_ages_ns[slot];
        scales[slot] = rough_ns > 0 ? report->ages_ns[slot] / rough_ns : 0;
    }
}

/* The backlog that a byte is usually part of. The ends of the bins may have missed every burst, so
 * the peak sets a floor. */
static double round_bytes(const struct link *link)
{
    return fmax(link->squared_backlogs / fmax(link->backlogs, 1),
                (double)link->peak_backlog_bytes / 2);
}

/* The bytes went in rounds, each of which took the mean age. */
static struct rsci_transit transit_of(const struct link *link, const struct rsci_totals *totals,
                                      const double scales[RSCI_AXIS_SLOTS])
{
    struct rsci_transit transit = {totals->log->node, link->peer,
                                   .peak_backlog_bytes = link->peak_backlog_bytes};
    double all_ages_ns = 0;
    double messages = 0;
    for (size_t slot = 0; link->peak_backlog_bytes > 0 && slot < totals->axis->slots; slot++) {
        double ages_ns = scales[slot] * link->rough_ages_ns[slot];
        if (link->messages[slot] <= 0 || ages_ns < (double)LONG_AGE_NS * link->messages[slot])
            continue;
        double rounds = fmax(link->bytes[slot], 0) / round_bytes(link);
        transit.busy_ns[slot] =
            fmin(rounds * ages_ns / link->messages[slot], rsci_axis_width(totals->axis, slot));
        all_ages_ns += ages_ns;
        messages += link->messages[slot];
    }
    if (messages > 0)
        transit.mean_age_ns =
            (uint64_t)fmin(round(all_ages_ns / messages), (double)RSCI_FARTHEST_NS);
    return transit;
}

static void name_load(struct rsci_transit *transit, const struct rsci_totals *totals)
{
    uint64_t most_bytes = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < totals->latest.count; i++) {
        const struct rsci_record *record = rsci_totals_at(totals, i);
        if (record->type != RSCI_RECORD_TRAFFIC || record->traffic.peer != transit->target)
            continue;
        rsci_accumulate(&bytes, record->traffic.queued_bytes);
        if (record->traffic.queued_bytes > most_bytes) {
            most_bytes = record->traffic.queued_bytes;
            transit->what = rsci_run_kind(totals->run, transit->source, record->traffic.kind).name;
        }
    }
    transit->what_share = rsci_share(most_bytes, bytes);
}

void rsci_transit_report_node(struct rsci_transit_report *report, const struct rsci_totals *totals)
{
    double scales[RSCI_AXIS_SLOTS];
    find_scales(report, scales);
    struct rsci_transit slowest = {0};
    for (size_t i = 0; i < report->links.count; i++) {
        struct rsci_transit transit = transit_of(rsci_table_at(&report->links, i), totals, scales);
        if (rsci_slots_sum(transit.busy_ns, RSCI_ALL_SLOTS) >
            rsci_slots_sum(slowest.busy_ns, RSCI_ALL_SLOTS))
            slowest = transit;
    }
    struct rsci_transit *row =
        slowest.mean_age_ns > 0
            ? rsci_table_row(&report->slowest, RSCI_KEY(slowest.source), sizeof *row)
            : NULL;
    if (row) {
        *row = slowest;
        name_load(row, totals);
    }
    rsci_table_fini(&report->links);
    memset(report->ages_ns, 0, sizeof report->ages_ns);
}
