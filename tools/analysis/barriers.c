#include "tools/analysis/barriers.h"

#include <string.h>

#include "tools/load/figures.h"

void rsci_barriers_report_init(struct rsci_barriers_report *report, struct rsci_damage *damage)
{
    *report = (struct rsci_barriers_report){
        .barriers = RSCI_TABLE("barriers", damage),
        .arrivers = RSCI_TABLE("late arrivals", damage),
        .unfinished = RSCI_TABLE("unfinished generations", damage),
    };
}

static void add_generations(struct rsci_barrier_account *barrier, const struct rsci_totals *totals,
                            const struct rsci_barrier_record *record)
{
    barrier->name = rsci_table_intern(&totals->run->texts, record->name);
    barrier->owner = totals->log->node;
    barrier->generations = record->generations;
    barrier->measured = record->measured;
    barrier->spread_ns = record->spread_ns;
    barrier->longest_spread_ns = record->longest_spread_ns;
}

static void add_notices(struct rsci_barrier_account *barrier, uint32_t node,
                        const struct rsci_barrier_notices_record *record)
{
    if (barrier->notices == 0 || record->longest_delay_ns > barrier->longest_delay_ns) {
        barrier->longest_delay_ns = record->longest_delay_ns;
        barrier->longest_delay_node = node;
    }
    rsci_accumulate(&barrier->notices, record->notices);
    rsci_accumulate(&barrier->delay_ns, record->delay_ns);
}

static void add_arriver(struct rsci_table *arrivers, struct rsci_barrier_account *barrier,
                        const struct rsci_barrier_late_record *record)
{
    struct rsci_last_arriver *arriver =
        rsci_table_row(arrivers, RSCI_KEY(record->barrier, record->last_node), sizeof *arriver);
    if (arriver)
        *arriver = (struct rsci_last_arriver){.late = *record, .barrier = barrier};
}

static void add_unfinished(struct rsci_table *unfinished,
                           const struct rsci_barrier_account *barrier,
                           const struct rsci_barrier_unfinished_record *record)
{
    size_t list_bytes = record->absent_nodes[0] * sizeof *record->absent_nodes;
    struct rsci_unfinished_generation *row =
        rsci_table_row(unfinished, RSCI_KEY(unfinished->count), sizeof *row + list_bytes);
    if (!row)
        return;
    row->barrier = barrier;
    row->generation = record->generation;
    row->missing_arrivals = record->missing_arrivals;
    row->absent_count = record->absent_nodes[0];
    memcpy(row->absent_nodes, record->absent_nodes + 1, list_bytes);
}

void rsci_barriers_report_total(struct rsci_barriers_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *record)
{
    if (record->type < RSCI_RECORD_BARRIER || record->type > RSCI_RECORD_BARRIER_UNFINISHED)
        return;
    /* All four records start with the barrier's handle. */
    uint64_t handle = record->barrier.barrier;
    struct rsci_barrier_account *barrier =
        rsci_table_row(&report->barriers, RSCI_KEY(handle), sizeof *barrier);
    if (!barrier)
        return;
    barrier->handle = handle;
    if (record->type == RSCI_RECORD_BARRIER)
        add_generations(barrier, totals, &record->barrier);
    else if (record->type == RSCI_RECORD_BARRIER_LATE)
        add_arriver(&report->arrivers, barrier, &record->barrier_late);
    else if (record->type == RSCI_RECORD_BARRIER_NOTICES)
        add_notices(barrier, totals->log->node, &record->barrier_notices);
    else
        add_unfinished(&report->unfinished, barrier, &record->barrier_unfinished);
}

void rsci_barriers_report_finish(struct rsci_barriers_report *report)
{
    rsci_table_rank(&report->barriers, offsetof(struct rsci_barrier_account, generations));
    rsci_table_rank(&report->barriers, offsetof(struct rsci_barrier_account, spread_ns));
    /* Ties must not follow the order of the records, which a bounded log changes. */
    rsci_table_rank(&report->arrivers, offsetof(struct rsci_last_arriver, late.last_node));
    rsci_table_rank(&report->arrivers, offsetof(struct rsci_last_arriver, late.lead_ns));
    rsci_table_rank(&report->arrivers, offsetof(struct rsci_last_arriver, late.times_last));
    for (size_t i = report->arrivers.count; i-- > 0;) {
        struct rsci_last_arriver *arriver = rsci_table_at(&report->arrivers, i);
        struct rsci_barrier_account *barrier = arriver->barrier;
        arriver->next = barrier->arrivers;
        barrier->arrivers = arriver;
        if (!barrier->worst ||
            arriver->late.longest_lead_ns >= barrier->worst->late.longest_lead_ns)
            barrier->worst = arriver;
    }
}

void rsci_barriers_report_fini(struct rsci_barriers_report *report)
{
    rsci_table_fini(&report->barriers);
    rsci_table_fini(&report->arrivers);
    rsci_table_fini(&report->unfinished);
}
