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

/* ---- Episodes ---- */

enum {
    NUMBERS_A_KIND = 3 /* in an episode's list: kind, messages, bytes */
};

struct kind_lists {
    uint64_t kinds[1 + NUMBERS_A_KIND * RSC_MAX_KINDS];
    uint64_t ages[1 + RSC_MAX_KINDS];
};

static void add_kinds(struct kind_lists *sum, const struct rsci_episode_record *part)
{
    for (size_t i = 0; i < part->kind_ages[0]; i++) {
        const uint64_t *added = &part->kinds[1 + i * NUMBERS_A_KIND];
        size_t place = 0;
        while (place < sum->ages[0] && sum->kinds[1 + place * NUMBERS_A_KIND] != added[0])
            place++;
        uint64_t *triple = &sum->kinds[1 + place * NUMBERS_A_KIND];
        if (place == sum->ages[0]) {
            triple[1] = triple[2] = sum->ages[1 + place] = 0;
            sum->kinds[0] = ++sum->ages[0] * NUMBERS_A_KIND;
        }
        triple[0] = added[0];
        triple[1] += added[1];
        triple[2] += added[2];
        sum->ages[1 + place] = RSCI_MAX(sum->ages[1 + place], part->kind_ages[1 + i]);
    }
}

static uint64_t length_of(const struct rsci_episode_record *episode)
{
    return episode->merged ? episode->merged_ns : (uint64_t)(episode->time - episode->start);
}

/* Replaces two rows with one and returns it, or NULL if memory ran out. */
static struct rsci_latest_row *merge_episodes(struct rsci_latest *latest,
                                              struct rsci_latest_row *earlier,
                                              struct rsci_latest_row *later)
{
    const struct rsci_episode_record *a = &earlier->record.episode;
    const struct rsci_episode_record *b = &later->record.episode;
    struct kind_lists lists;
    lists.kinds[0] = lists.ages[0] = 0;
    add_kinds(&lists, a);
    add_kinds(&lists, b);
    struct rsci_record sum = {
        RSCI_RECORD_EPISODE,
        .episode = {.time = RSCI_MAX(a->time, b->time),
                    .start = RSCI_MIN(a->start, b->start),
                    .peer = a->peer,
                    .peak_age_ns = RSCI_MAX(a->peak_age_ns, b->peak_age_ns),
                    .peak_backlog_bytes = RSCI_MAX(a->peak_backlog_bytes, b->peak_backlog_bytes),
                    .kinds = lists.kinds,
                    .kind_ages = lists.ages,
                    .merged = RSCI_MAX(a->merged, 1) + RSCI_MAX(b->merged, 1),
                    .merged_ns = length_of(a) + length_of(b)}};
    struct rsci_latest_row *not_replaced = a->start == sum.episode.start ? later : earlier;
    if (!rsci_latest_put(latest, &sum))
        return NULL;
    rsci_latest_remove(latest, not_replaced);
    return rsci_latest_find(latest, &sum);
}

/* False if memory ran out. */
static bool add_to_sum(struct rsci_latest *latest, struct rsci_map *sum_of_peer,
                       struct rsci_latest_row *row)
{
    uint64_t key = row->record.episode.peer + 1;
    struct rsci_latest_row *sum = rsci_map_get(sum_of_peer, key);
    sum = sum ? merge_episodes(latest, sum, row) : row;
    return sum && rsci_map_put(sum_of_peer, key, sum) == RSC_OK;
}

void rsci_merge_episodes(struct rsci_recap *recap, size_t most_records)
{
    size_t rows = 0;
    size_t single = 0;
    RSCI_LATEST_EACH (row, &recap->latest, RSCI_RECORD_EPISODE) {
        rows++;
        single += !row->record.episode.merged && !row->record.episode.ongoing;
    }
    if (single <= most_records)
        return;
    struct rsci_map sum_of_peer = {0};
    RSCI_LATEST_EACH (row, &recap->latest, RSCI_RECORD_EPISODE) {
        bool is_last = --rows == 0; /* after it come the new sums, which may be replaced */
        if ((!row->record.episode.ongoing && !add_to_sum(&recap->latest, &sum_of_peer, row)) ||
            is_last)
            break;
    }
    rsci_map_fini(&sum_of_peer, NULL);
}
