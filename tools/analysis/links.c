#include "tools/analysis/links.h"

#include <stdlib.h>

#include "base/counter.h"
#include "tools/load/figures.h"

void rsci_links_report_init(struct rsci_links_report *report, struct rsci_run *run)
{
    uint32_t block = (RSCI_MAX(run->node_count, 1) - 1) / RSCI_MATRIX_SIDE + 1;
    uint32_t side = (RSCI_MAX(run->node_count, 1) - 1) / block + 1;
    *report = (struct rsci_links_report){
        .block = block,
        .side = side,
        .cells = rsci_allocate((size_t)side * side * sizeof *report->cells),
        .flows = RSCI_TABLE("links with messages on their way", &run->damage),
    };
}

void rsci_links_report_fini(struct rsci_links_report *report)
{
    free(report->cells);
    rsci_table_fini(&report->flows);
}

bool rsci_links_are_whole(const struct rsci_run *run, uint32_t source, enum rsc_level level)
{
    const struct rsci_node_log *log = rsci_run_node(run, source);
    return log && log->send_evidence != RSC_EVIDENCE_NONE && log->audited && log->audit.final &&
           log->levels[RSC_DOMAIN_NETWORK] >= level;
}

static const char *kind_of(const struct rsci_totals *totals, const struct rsci_record *record)
{
    return rsci_run_kind(totals->run, totals->log->node, record->traffic.kind).name;
}

static void add_flow(struct rsci_links_report *report, const struct rsci_totals *totals,
                     const struct rsci_record *record)
{
    const struct rsci_traffic_record *traffic = &record->traffic;
    uint32_t source = totals->log->node;
    /* A send that has only completed may still wait at its target. That needs a row for every
     * flow, so it is looked into only where the job did not end in order. */
    bool is_sure = totals->log->send_evidence == RSC_EVIDENCE_ACKNOWLEDGED ||
                   totals->run->nodes_unfinished == 0;
    uint64_t known_handled = is_sure ? traffic->acknowledged : 0;
    if (traffic->queued <= known_handled)
        return;
    const char *kind = kind_of(totals, record);
    struct rsci_open_flow *flow = rsci_table_row(
        &report->flows, RSCI_KEY(source, traffic->peer, (uintptr_t)kind), sizeof *flow);
    if (flow)
        *flow = (struct rsci_open_flow){
            source,        traffic->peer,           kind, traffic->queued, traffic->sent,
            known_handled, .handled = known_handled};
}

void rsci_links_report_total(struct rsci_links_report *report, const struct rsci_totals *totals,
                             const struct rsci_record *record)
{
    bool is_traffic = record->type == RSCI_RECORD_TRAFFIC;
    if (!is_traffic && (record->type != RSCI_RECORD_EPISODE || record->episode.withdrawn))
        return;
    uint64_t peer = is_traffic ? record->traffic.peer : record->episode.peer;
    if (peer >= totals->run->node_count)
        return;
    struct rsci_matrix_cell *cell =
        rsci_matrix_at(report, totals->log->node / report->block, peer / report->block);
    if (is_traffic)
        rsci_volume_add(&cell->sent, record->traffic.queued, record->traffic.queued_bytes);
    else
        rsci_accumulate(&cell->congested_ns, rsci_episode_ns(&record->episode));
    if (is_traffic)
        add_flow(report, totals, record);
}

static void read_target(struct rsci_links_report *report, struct rsci_run *run,
                        const struct rsci_axis *axis, const struct rsci_node_log *log)
{
    struct rsci_totals totals;
    rsci_totals_read(&totals, run, axis, log, NULL, NULL);
    for (size_t i = 0; i < totals.latest.count; i++) {
        const struct rsci_record *record = rsci_totals_at(&totals, i);
        if (record->type != RSCI_RECORD_TRAFFIC)
            continue;
        struct rsci_open_flow *flow =
            rsci_table_find(&report->flows, RSCI_KEY(record->traffic.peer, log->node,
                                                     (uintptr_t)kind_of(&totals, record)));
        if (flow) {
            rsci_keep_largest(&flow->received, record->traffic.received);
            rsci_keep_largest(&flow->handled, record->traffic.handled);
        }
    }
    rsci_totals_fini(&totals);
}

void rsci_links_report_finish(struct rsci_links_report *report, struct rsci_run *run,
                              const struct rsci_axis *axis)
{
    bool *was_read = rsci_allocate(run->node_count * sizeof *was_read + 1);
    for (size_t i = 0; i < report->flows.count; i++) {
        struct rsci_open_flow *flow = rsci_table_at(&report->flows, i);
        const struct rsci_node_log *log = rsci_run_node(run, (uint32_t)flow->target);
        flow->is_target_known = log && log->levels[RSC_DOMAIN_NETWORK] != RSC_LEVEL_OFF;
        if (flow->is_target_known && !was_read[flow->target])
            read_target(report, run, axis, log);
        was_read[flow->target] = true;
        flow->unhandled = rsci_excess(flow->queued, flow->handled);
        report->unhandled_flows += flow->unhandled > 0;
    }
    free(was_read);
    rsci_table_rank(&report->flows, offsetof(struct rsci_open_flow, unhandled));
}
