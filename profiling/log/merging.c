#include "profiling/log/merging.h"

#include <string.h>

#include <rscope/host.h>

/* ---- Barriers ---- */

/* The handle of merged barriers is this, plus their owner times 2^32, plus a number from 1. Only an
 * owner knows a barrier's name, so all nodes merge their notices under the bare handle. */
#define MERGED_BARRIERS 0xffff000000000000U

enum {
    OWNER_SHIFT = 32,
    MOST_NAMES = 64
};

/* All four types of record about a barrier start with its handle. */
#define EACH_BARRIER_TYPE(type)                            \
    for (enum rsci_record_type type = RSCI_RECORD_BARRIER; \
         (type) <= RSCI_RECORD_BARRIER_UNFINISHED; (type)++)

static bool has_ended(const struct rsci_recap *recap, const struct rsci_latest_row *row)
{
    return rsci_map_get(&recap->ended_barriers, row->record.barrier.barrier) != NULL;
}

static size_t count_ended(struct rsci_recap *recap)
{
    size_t count = 0;
    EACH_BARRIER_TYPE (type) {
        RSCI_LATEST_EACH (row, &recap->latest, type)
            count += has_ended(recap, row);
    }
    return count;
}

static struct rsci_latest_row *owners_row(const struct rsci_recap *recap, uint64_t handle)
{
    struct rsci_record like = {RSCI_RECORD_BARRIER, .barrier = {.barrier = handle}};
    return rsci_latest_find(&recap->latest, &like);
}

static uint64_t numbered(const struct rsci_recap *recap, uint64_t number)
{
    return MERGED_BARRIERS | (uint64_t)recap->node << OWNER_SHIFT | number;
}

/* The handle under which a barrier's records are merged. Makes the owner's record if it is new. */
static uint64_t merged_handle(struct rsci_recap *recap, uint64_t handle)
{
    const struct rsci_latest_row *own = owners_row(recap, handle);
    if (!own)
        return MERGED_BARRIERS;
    const char *name = own->record.barrier.name;
    for (uint64_t number = 1; number <= recap->barrier_names; number++) {
        const struct rsci_latest_row *merged = owners_row(recap, numbered(recap, number));
        if (number == MOST_NAMES || strcmp(merged->record.barrier.name, name) == 0)
            return numbered(recap, number);
    }
    uint64_t next = recap->barrier_names + 1;
    struct rsci_record made = {RSCI_RECORD_BARRIER,
                               .barrier = {.barrier = numbered(recap, next),
                                           .name = next == MOST_NAMES ? "(other)" : name}};
    recap->barrier_names += rsci_latest_put(&recap->latest, &made);
    return made.barrier.barrier;
}

static void add_generations(struct rsci_barrier_record *sum, const struct rsci_barrier_record *part)
{
    sum->generations += part->generations;
    sum->measured += part->measured;
    sum->spread_ns += part->spread_ns;
    sum->longest_spread_ns = RSCI_MAX(sum->longest_spread_ns, part->longest_spread_ns);
}

static void add_lateness(struct rsci_barrier_late_record *sum,
                         const struct rsci_barrier_late_record *part)
{
    struct rsci_barrier_late_record worst =
        part->longest_lead_ns > sum->longest_lead_ns ? *part : *sum;
    worst.times_last = sum->times_last + part->times_last;
    worst.lead_ns = sum->lead_ns + part->lead_ns;
    *sum = worst;
}

static void add_notices(struct rsci_barrier_notices_record *sum,
                        const struct rsci_barrier_notices_record *part)
{
    sum->notices += part->notices;
    sum->delay_ns += part->delay_ns;
    sum->longest_delay_ns = RSCI_MAX(sum->longest_delay_ns, part->longest_delay_ns);
}

/* Of the unfinished generations, the first stands for all. */
static void merge_barrier_record(struct rsci_recap *recap, struct rsci_record part)
{
    part.barrier.barrier = merged_handle(recap, part.barrier.barrier);
    struct rsci_latest_row *row = rsci_latest_find(&recap->latest, &part);
    if (!row) {
        recap->forgotten += !rsci_latest_put(&recap->latest, &part);
        return;
    }
    int64_t time = RSCI_MAX(row->record.time, part.time);
    if (part.type == RSCI_RECORD_BARRIER)
        add_generations(&row->record.barrier, &part.barrier);
    else if (part.type == RSCI_RECORD_BARRIER_LATE)
        add_lateness(&row->record.barrier_late, &part.barrier_late);
    else if (part.type == RSCI_RECORD_BARRIER_NOTICES)
        add_notices(&row->record.barrier_notices, &part.barrier_notices);
    row->record.time = time;
}

void rsci_merge_barriers(struct rsci_recap *recap, size_t most_records)
{
    if (RSCI_MAX(count_ended(recap), recap->ended_barriers.count) <= most_records)
        return;
    EACH_BARRIER_TYPE (type) {
        RSCI_LATEST_EACH (row, &recap->latest, type) {
            if (has_ended(recap, row))
                merge_barrier_record(recap, row->record);
        }
    }
    EACH_BARRIER_TYPE (type) {
        RSCI_LATEST_EACH (row, &recap->latest, type) {
            if (has_ended(recap, row))
                rsci_latest_remove(&recap->latest, row);
        }
    }
    rsci_map_fini(&recap->ended_barriers, NULL);
}
