#include "tools/path/moments.h"

#include <stdlib.h>

#include "tools/load/figures.h"

#define MOST_HELD_BYTES (32 * RSCI_MIB)

struct chunk {
    struct rsci_buffer records; /* of struct rsci_moment_record, by id */
    bool is_held;
    bool was_opened;
};

struct rsci_node_moments {
    struct chunk *chunks;
    size_t count;
    size_t ahead;   /* the chunks from here on hold only what is later than `taken` */
    uint64_t taken; /* the last id, and so the least */
};

struct opening {
    struct rsci_moments *moments;
    struct chunk *chunk;
};

static const struct rsci_chunk_place *places_of(const struct rsci_moments *moments, uint32_t node)
{
    return RSCI_BUFFER_ITEMS(&rsci_run_node(moments->run, node)->chunks, struct rsci_chunk_place);
}

void rsci_moments_init(struct rsci_moments *moments, struct rsci_run *run)
{
    *moments = (struct rsci_moments){
        .run = run,
        .nodes = rsci_allocate(run->node_count * sizeof *moments->nodes),
        .barrier_names = RSCI_TABLE("barriers", &run->damage),
    };
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log)
            continue;
        size_t count = RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place);
        moments->nodes[node] = (struct rsci_node_moments){
            rsci_allocate(count * sizeof(struct chunk)), count, count, RSCI_FARTHEST_NS};
    }
}

static void release(struct rsci_moments *moments, struct chunk *chunk)
{
    moments->held_bytes -= chunk->records.size;
    rsci_buffer_fini(&chunk->records);
    *chunk = (struct chunk){.was_opened = chunk->was_opened};
}

static void release_all(struct rsci_moments *moments)
{
    for (uint32_t node = 0; node < moments->run->node_count; node++) {
        for (size_t i = 0; i < moments->nodes[node].count; i++)
            release(moments, &moments->nodes[node].chunks[i]);
    }
}

void rsci_moments_fini(struct rsci_moments *moments)
{
    release_all(moments);
    for (uint32_t node = 0; node < moments->run->node_count; node++)
        free(moments->nodes[node].chunks);
    free(moments->nodes);
    rsci_table_fini(&moments->barrier_names);
}

static void keep_record(void *context, const struct rsci_record *record)
{
    struct opening *opening = context;
    if (record->type == RSCI_RECORD_MOMENT) {
        struct rsci_moment_record *kept = rsci_array_add(&opening->chunk->records, sizeof *kept);
        *kept = record->moment;
    } else if (record->type == RSCI_RECORD_BARRIER) {
        const char **name = rsci_table_row(&opening->moments->barrier_names,
                                           RSCI_KEY(record->barrier.barrier), sizeof *name);
        if (name)
            *name = rsci_table_intern(&opening->moments->run->texts, record->barrier.name);
    }
}

static int compare_ids(const void *left, const void *right)
{
    const struct rsci_moment_record *a = left;
    const struct rsci_moment_record *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* The records last until the next call. */
static const struct rsci_buffer *open_chunk(struct rsci_moments *moments, uint32_t node,
                                            size_t index)
{
    struct chunk *chunk = &moments->nodes[node].chunks[index];
    if (chunk->is_held)
        return &chunk->records;
    if (moments->held_bytes > MOST_HELD_BYTES)
        release_all(moments);
    rsci_run_read(moments->run, rsci_run_node(moments->run, node), index, 1, keep_record,
                  &(struct opening){moments, chunk});
    if (chunk->records.size > 0)
        qsort(chunk->records.data, RSCI_BUFFER_COUNT(&chunk->records, struct rsci_moment_record),
              sizeof(struct rsci_moment_record), compare_ids);
    chunk->is_held = chunk->was_opened = true;
    moments->held_bytes += chunk->records.size;
    moments->chunks_opened++;
    return &chunk->records;
}

int64_t rsci_moment_job_time(const struct rsci_node_log *log, uint64_t id)
{
    return rsci_node_job_time(log, (int64_t)RSCI_MIN(id, (uint64_t)RSCI_FARTHEST_NS));
}

struct last {
    uint64_t id; /* 0 until one is found */
    uint32_t node;
    bool is_end;
    int64_t time;
};

static void find_last(struct rsci_moments *moments, uint32_t node, struct last *last)
{
    const struct rsci_node_log *log = rsci_run_node(moments->run, node);
    for (size_t index = moments->nodes[node].count; index-- > 0;) {
        if (last->is_end &&
            rsci_node_job_time(log, places_of(moments, node)[index].latest) <= last->time)
            continue;
        const struct rsci_buffer *records = open_chunk(moments, node, index);
        for (size_t i = 0; i < RSCI_BUFFER_COUNT(records, struct rsci_moment_record); i++) {
            const struct rsci_moment_record *record =
                &RSCI_BUFFER_ITEMS(records, struct rsci_moment_record)[i];
            struct last next = {record->id, node, record->is_end != 0,
                                rsci_moment_job_time(log, record->id)};
            bool is_better =
                next.is_end == last->is_end ? !last->id || next.time > last->time : next.is_end;
            if (is_better && rsci_moments_may_take(moments, node, record->id))
                *last = next;
        }
    }
}

bool rsci_moments_last(struct rsci_moments *moments, uint32_t *node, uint64_t *id)
{
    struct last last = {0};
    for (uint32_t each = 0; each < moments->run->node_count; each++)
        find_last(moments, each, &last);
    *node = last.node;
    *id = last.id;
    return last.id != 0;
}

bool rsci_moments_may_take(const struct rsci_moments *moments, uint32_t node, uint64_t id)
{
    return id != 0 && id < moments->nodes[node].taken;
}

bool rsci_moments_take(struct rsci_moments *moments, uint32_t node, uint64_t id,
                       struct rsci_moment_record *record)
{
    struct rsci_node_moments *own = &moments->nodes[node];
    const struct rsci_chunk_place *places = places_of(moments, node);
    own->taken = id;
    while (own->ahead > 0 && places[own->ahead - 1].earliest > (int64_t)id)
        release(moments, &own->chunks[--own->ahead]);
    /* Chunks overlap, because the monitor empties one thread's ring after another. */
    for (size_t index = own->ahead; index-- > 0;) {
        if (places[index].earliest > (int64_t)id || places[index].latest < (int64_t)id)
            continue;
        const struct rsci_buffer *records = open_chunk(moments, node, index);
        size_t count = RSCI_BUFFER_COUNT(records, struct rsci_moment_record);
        const struct rsci_moment_record *found =
            count ? bsearch(&(struct rsci_moment_record){.id = id}, records->data, count,
                            sizeof *found, compare_ids)
                  : NULL;
        if (found) {
            *record = *found;
            return true;
        }
    }
    return false;
}

/* Its totals, which have the name, are written some time after each trigger. */
const char *rsci_moments_barrier_name(struct rsci_moments *moments, uint32_t node, uint64_t barrier)
{
    struct rsci_node_moments *own = &moments->nodes[node];
    const char *const *name = rsci_table_find(&moments->barrier_names, RSCI_KEY(barrier));
    if (rsci_run_node(moments->run, node)->levels[RSC_DOMAIN_BARRIER] == RSC_LEVEL_OFF)
        return name ? *name : NULL;
    for (size_t index = 0; !name && index < own->count; index++) {
        if (own->chunks[index].was_opened ||
            places_of(moments, node)[index].latest < (int64_t)own->taken)
            continue;
        open_chunk(moments, node, index);
        name = rsci_table_find(&moments->barrier_names, RSCI_KEY(barrier));
    }
    return name ? *name : NULL;
}
