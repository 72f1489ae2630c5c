/* The logs are read in order of time, so only the generations that are open or have lately
 * triggered are in memory. */
#include "tools/load/sightings.h"

#include <stdlib.h>

#include "base/list.h"
#include "tools/load/figures.h"
#include "tools/load/generations.h"
#include "tools/load/merge.h"

/* How long after a trigger a notice is waited for, if there is room. */
#define PATIENCE_NS (10 * (int64_t)RSCI_SECOND)
#define MOST_HELD_BYTES (64 * RSCI_MIB)

struct queue {
    struct rsci_list generations;
    size_t bytes;
};

struct held {
    struct rsci_seen_generation seen;
    struct rsci_list in_queue;
    struct queue *queue;
    size_t bytes;
};

struct join {
    struct rsci_generations generations;
    struct rsci_map held; /* by event */
    struct queue open;    /* in order of first sight */
    struct queue triggered;
    bool has_dropped;
};

static void leave_queue(struct held *held)
{
    if (held->queue)
        held->queue->bytes -= held->bytes;
    rsci_list_remove(&held->in_queue);
}

static void enter_queue(struct held *held, struct queue *queue)
{
    leave_queue(held);
    held->queue = queue;
    queue->bytes += held->bytes;
    rsci_list_append(&queue->generations, &held->in_queue);
}

static bool first_is_due(const struct queue *triggered, int64_t now)
{
    if (rsci_list_empty(&triggered->generations))
        return false;
    const struct held *first = RSCI_CONTAINER(triggered->generations.next, struct held, in_queue);
    return first->seen.triggered + PATIENCE_NS < now;
}

static struct held *take_first(struct queue *queue)
{
    struct held *held = RSCI_LIST_POP(&queue->generations, struct held, in_queue);
    if (held)
        queue->bytes -= held->bytes;
    return held;
}

static void release(struct join *join, struct held *held)
{
    rsci_map_remove(&join->held, held->seen.barrier + held->seen.number);
    rsci_buffer_fini(&held->seen.sightings);
    free(held);
}

static bool settle_first(struct join *join)
{
    struct held *held = take_first(&join->triggered);
    if (!held)
        return false;
    rsci_generations_add(&join->generations, &held->seen);
    release(join, held);
    return true;
}

static void make_room(struct join *join, int64_t now)
{
    while (first_is_due(&join->triggered, now))
        settle_first(join);
    while (join->open.bytes + join->triggered.bytes > MOST_HELD_BYTES) {
        if (join->triggered.bytes >= join->open.bytes && settle_first(join))
            continue;
        struct held *oldest = take_first(&join->open);
        join->has_dropped |= oldest->seen.owner != RSCI_NO_NODE;
        release(join, oldest);
    }
}

static struct held *held_for(struct join *join, const struct rsci_sighting_record *record)
{
    uint64_t event = record->barrier + record->generation;
    struct held *held = rsci_map_get(&join->held, event);
    if (held)
        return held;
    held = rsci_allocate(sizeof *held);
    held->seen = (struct rsci_seen_generation){record->barrier, record->generation, RSCI_NO_NODE,
                                               .triggered = RSCI_ABSENT};
    rsci_list_init(&held->in_queue);
    enter_queue(held, &join->open);
    if (rsci_map_put(&join->held, event, held) != RSC_OK)
        rsci_out_of_memory();
    return held;
}

static void note(struct join *join, uint32_t node, const struct rsci_sighting_record *record)
{
    struct held *held = held_for(join, record);
    struct rsci_seen_generation *seen = &held->seen;
    bool is_of_peer =
        record->step == RSC_BARRIER_RECEIVED || record->step == RSC_BARRIER_SUBSCRIBED;
    if (record->step == RSC_BARRIER_EXPECTED) {
        seen->owner = node;
        rsci_accumulate(&seen->expected, record->count);
    } else if (record->step == RSC_BARRIER_TRIGGERED) {
        seen->owner = node;
        seen->triggered = rsci_bounded_time(record->time);
        enter_queue(held, &join->triggered);
    } else {
        struct rsci_sighting_record *kept = rsci_array_add(&seen->sightings, sizeof *kept);
        *kept = *record;
        kept->time = rsci_bounded_time(record->time);
        kept->peer = is_of_peer ? record->peer : node;
    }
    size_t bytes = sizeof *held + seen->sightings.capacity;
    held->queue->bytes += bytes - held->bytes;
    held->bytes = bytes;
}

static bool visit(void *context, uint32_t run, uint32_t node, const struct rsci_record *record)
{
    (void)run;
    struct join *join = context;
    const struct rsci_sighting_record *sighting = &record->sighting;
    if (record->type == RSCI_RECORD_SIGHTING && sighting->barrier + sighting->generation != 0 &&
        sighting->peer < join->generations.addendum.run->node_count) {
        make_room(join, record->time);
        note(join, node, sighting);
    }
    return true;
}

void rsci_sightings_join(struct rsci_run *run)
{
    struct join join = {0};
    rsci_list_init(&join.open.generations);
    rsci_list_init(&join.triggered.generations);
    rsci_generations_init(&join.generations, run);

    struct rsci_timeline timeline;
    struct rsci_progress progress = {0};
    rsci_timeline_init(&timeline, run, 1);
    rsci_progress_begin(&progress, "Joining barriers", rsci_run_chunks(run));
    rsci_merge(&timeline, &progress, visit, &join);
    rsci_progress_end(&progress);
    rsci_timeline_fini(&timeline);

    while (settle_first(&join))
        continue;
    for (struct held *held; (held = take_first(&join.open));) {
        rsci_generations_add_open(&join.generations, &held->seen);
        release(&join, held);
    }
    if (join.has_dropped)
        rsci_damage_add(&run->damage, RSCI_DAMAGE_LIMIT, RSCI_NO_NODE, NULL,
                        "too many generations of barriers were open at once to follow them all");
    rsci_map_fini(&join.held, NULL);
    rsci_generations_finish(&join.generations);
}
