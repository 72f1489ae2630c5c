#include "tools/analysis/totals.h"

#include <stdlib.h>

#include "base/counter.h"
#include "tools/load/record_copy.h"

/* How many fields after `time` say what a record is about. */
static const unsigned key_fields[RSCI_RECORD_TYPES_END] = {
    [RSCI_RECORD_THREAD] = 1,
    [RSCI_RECORD_THREAD_TIME] = 1,
    [RSCI_RECORD_KIND_TIME] = 1,
    [RSCI_RECORD_TRAFFIC] = 2,
    [RSCI_RECORD_LINK] = 1,
    [RSCI_RECORD_EPISODE] = 2,
    [RSCI_RECORD_BARRIER] = 1,
    [RSCI_RECORD_BARRIER_LATE] = 2,
    [RSCI_RECORD_BARRIER_NOTICES] = 1,
    [RSCI_RECORD_BARRIER_UNFINISHED] = 2,
    [RSCI_RECORD_REGION_TIME] = 1,
    [RSCI_RECORD_COUNTER] = 1,
};

struct slot {
    struct rsci_record *record;
};

struct reading {
    struct rsci_totals *totals;
    rsci_change_visitor visit;
    void *context;
};

static void replace_total(void *context, const struct rsci_record *record)
{
    const struct reading *reading = context;
    struct rsci_table *latest = &reading->totals->latest;
    if (key_fields[record->type] == 0)
        return;
    struct rsci_table_key key =
        RSCI_KEY(record->type, record->cells[1].number,
                 key_fields[record->type] > 1 ? record->cells[2].number : 0);
    struct slot *slot = rsci_table_find(latest, key);
    size_t growth = rsci_excess(rsci_record_copy_bytes(record),
                                slot ? rsci_record_copy_bytes(slot->record) : 0);
    if (!rsci_allowance_take(&latest->allowance, growth))
        return;
    if (!slot)
        slot = rsci_table_row(latest, key, sizeof *slot);
    if (!slot)
        return;
    reading->visit(reading->context, reading->totals, slot->record, record);
    free(slot->record);
    slot->record = rsci_record_copy(record);
}

void rsci_totals_read(struct rsci_totals *totals, struct rsci_run *run,
                      const struct rsci_axis *axis, const struct rsci_node_log *log,
                      rsci_change_visitor visit, void *context)
{
    *totals =
        (struct rsci_totals){run, axis, log, RSCI_TABLE("counters on one node", &run->damage)};
    struct reading reading = {totals, visit, context};
    rsci_run_read(run, log, 0, RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place),
                  replace_total, &reading);
}

void rsci_totals_fini(struct rsci_totals *totals)
{
    for (size_t i = 0; i < totals->latest.count; i++)
        free(((struct slot *)rsci_table_at(&totals->latest, i))->record);
    rsci_table_fini(&totals->latest);
}

const struct rsci_record *rsci_totals_at(const struct rsci_totals *totals, size_t index)
{
    return ((const struct slot *)rsci_table_at(&totals->latest, index))->record;
}

uint64_t rsci_totals_role(const struct rsci_totals *totals, uint64_t thread)
{
    const struct slot *slot =
        rsci_table_find(&totals->latest, RSCI_KEY(RSCI_RECORD_THREAD, thread));
    return slot ? slot->record->thread.role : 0;
}
