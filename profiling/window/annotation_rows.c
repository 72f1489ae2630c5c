/* The rows of the application's regions, counters and location sets. */
#include <string.h>

#include "profiling/profiler.h"
#include "profiling/record/regions.h"
#include "profiling/window/reading.h"

static void add_region(struct rsci_reading *reading, rsc_region *region)
{
    uint64_t durations[1 + RSC_BUCKETS] = {0};
    struct rsci_region_time_record totals = rsci_region_read(region, reading->cuts, durations);
    struct rsc_activity row = {.node = reading->node,
                               .count = totals.count,
                               .total_ns = totals.total_ns,
                               .longest_ns = totals.longest_ns};
    memcpy(row.durations, durations + 1, sizeof row.durations);
    rsci_kinds_name(&reading->profiler->kinds, region->state.kind, row.name);
    rsci_kinds_name_outer(&reading->profiler->kinds, region->state.kind, row.inside);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_REGIONS, &row);
}

static void add_counter(struct rsci_reading *reading, const rsc_counter *counter)
{
    int64_t value = (int64_t)rsci_counter_get(&counter->value);
    struct rsc_counter_value row = {.node = reading->node, .value = value, .change = value};
    rsci_kinds_name(&reading->profiler->kinds, counter->state.kind, row.name);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_COUNTERS, &row);
}

static void add_member(void *context, const struct rsci_set_record *record)
{
    struct rsci_reading *reading = context;
    struct rsc_set_member row = {.node = reading->node,
                                 .type = record->set_type,
                                 .processor = record->processor,
                                 .rank = record->rank};
    memcpy(row.set, record->name, strlen(record->name) + 1);
    if (record->change == RSCI_SET_JOINED)
        rsci_tally_add_row(reading->tally, RSCI_SLOT_LOCATION_SETS, &row);
}

void rsci_read_annotations(struct rsci_reading *reading)
{
    const struct rsci_kinds *kinds = &reading->profiler->kinds;
    for (rsc_kind kind = 1; kind < rsci_kinds_count(kinds); kind++) {
        rsc_region *region = rsci_kinds_state(kinds, kind, RSCI_KIND_REGION);
        const rsc_counter *counter = rsci_kinds_state(kinds, kind, RSCI_KIND_COUNTER);
        if (region && rsci_reading_wants(reading, RSCI_SET_OF(REGIONS)))
            add_region(reading, region);
        if (counter && rsci_reading_wants(reading, RSCI_SET_OF(COUNTERS)))
            add_counter(reading, counter);
    }
    if (rsci_reading_wants(reading, RSCI_SET_OF(LOCATION_SETS)))
        rsci_location_sets_describe(reading->profiler, add_member, reading);
}
