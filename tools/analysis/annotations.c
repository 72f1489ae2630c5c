#include "tools/analysis/annotations.h"

#include "tools/load/figures.h"

void rsci_annotations_report_init(struct rsci_annotations_report *report,
                                  struct rsci_damage *damage)
{
    *report = (struct rsci_annotations_report){RSCI_TABLE("regions", damage),
                                               RSCI_TABLE("application counters", damage)};
}

static void add_region(struct rsci_table *regions, const struct rsci_totals *totals,
                       const struct rsci_region_time_record *record)
{
    struct rsci_logged_kind kind = rsci_run_kind(totals->run, totals->log->node, record->kind);
    const char *inside =
        kind.inside ? rsci_run_kind(totals->run, totals->log->node, kind.inside).name : NULL;
    struct rsci_region_cost *cost =
        rsci_table_row(regions, RSCI_KEY((uintptr_t)kind.name, (uintptr_t)inside), sizeof *cost);
    if (!cost)
        return;
    cost->name = kind.name;
    cost->inside = inside;
    rsci_accumulate(&cost->count, record->count);
    rsci_accumulate(&cost->total_ns, record->total_ns);
    rsci_keep_largest(&cost->longest_ns, record->longest_ns);
}

void rsci_counter_sums_add(struct rsci_table *counters, const char *name, int64_t value)
{
    struct rsci_counter_sum *sum = rsci_table_row(counters, RSCI_KEY((uintptr_t)name), sizeof *sum);
    if (!sum)
        return;
    sum->name = name;
    sum->nodes++;
    if (__builtin_add_overflow(sum->value, value, &sum->value))
        sum->value = value < 0 ? INT64_MIN : INT64_MAX;
}

void rsci_annotations_report_total(struct rsci_annotations_report *report,
                                   const struct rsci_totals *totals,
                                   const struct rsci_record *record)
{
    if (record->type == RSCI_RECORD_REGION_TIME)
        add_region(&report->regions, totals, &record->region_time);
    else if (record->type == RSCI_RECORD_COUNTER && record->counter.value != RSCI_ABSENT)
        rsci_counter_sums_add(
            &report->counters,
            rsci_run_kind(totals->run, totals->log->node, record->counter.kind).name,
            record->counter.value);
}

void rsci_annotations_report_finish(struct rsci_annotations_report *report)
{
    rsci_table_rank(&report->regions, offsetof(struct rsci_region_cost, total_ns));
}

void rsci_annotations_report_fini(struct rsci_annotations_report *report)
{
    rsci_table_fini(&report->regions);
    rsci_table_fini(&report->counters);
}
