#include "tools/path/chunks.h"

#include <stdlib.h>

#include "tools/load/figures.h"

#define MOST_HELD_BYTES (32 * RSCI_MIB)

struct chunk {
    struct rsci_open_chunk open;
    /* The latest time in it and in all before it. Chunks overlap, because the monitor empties one
     * thread's ring after another. */
    int64_t reach;
    bool is_held;
    bool was_opened;
};

struct rsci_node_chunks {
    const struct rsci_chunk_place *places;
    struct chunk *chunks;
    size_t count;
    size_t ahead; /* the walk has left the chunks from here on behind */
};

struct opening {
    struct rsci_chunks *chunks;
    uint32_t node;
    struct rsci_open_chunk *open;
};

void rsci_chunks_init(struct rsci_chunks *chunks, struct rsci_run *run)
{
    *chunks = (struct rsci_chunks){
        .run = run,
        .nodes = rsci_allocate(run->node_count * sizeof *chunks->nodes),
        .barrier_names = RSCI_TABLE("barriers", &run->damage),
    };
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log)
            continue;
        struct rsci_node_chunks *own = &chunks->nodes[node];
        own->places = RSCI_BUFFER_ITEMS(&log->chunks, struct rsci_chunk_place);
        own->count = own->ahead = RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place);
        own->chunks = rsci_allocate(own->count * sizeof *own->chunks);
        int64_t reach = INT64_MIN;
        for (size_t i = 0; i < own->count; i++)
            own->chunks[i].reach = reach = RSCI_MAX(reach, own->places[i].latest);
    }
}

static size_t bytes_of(const struct rsci_open_chunk *open)
{
    return open->moments.size + open->spans.size;
}

static void release(struct rsci_chunks *chunks, struct chunk *chunk)
{
    chunks->held_bytes -= bytes_of(&chunk->open);
    rsci_buffer_fini(&chunk->open.moments);
    rsci_buffer_fini(&chunk->open.spans);
    *chunk = (struct chunk){.reach = chunk->reach, .was_opened = chunk->was_opened};
}

static void release_all(struct rsci_chunks *chunks)
{
    for (uint32_t node = 0; node < chunks->run->node_count; node++) {
        for (size_t i = 0; i < chunks->nodes[node].count; i++)
            release(chunks, &chunks->nodes[node].chunks[i]);
    }
}

void rsci_chunks_fini(struct rsci_chunks *chunks)
{
    release_all(chunks);
    for (uint32_t node = 0; node < chunks->run->node_count; node++)
        free(chunks->nodes[node].chunks);
    free(chunks->nodes);
    rsci_table_fini(&chunks->barrier_names);
}

static void keep_span(struct rsci_open_chunk *open, uint64_t kind, int64_t end, uint64_t length_ns)
{
    int64_t ns = (int64_t)RSCI_MIN(length_ns, (uint64_t)RSCI_FARTHEST_NS);
    struct rsci_worker_span *span = rsci_array_add(&open->spans, sizeof *span);
    end = rsci_bounded_time(end);
    *span = (struct rsci_worker_span){end - ns, end, kind};
    open->longest_span_ns = RSCI_MAX(open->longest_span_ns, ns);
}

static void keep_record(void *context, const struct rsci_record *record)
{
    const struct opening *opening = context;
    struct rsci_run *run = opening->chunks->run;
    if (record->type == RSCI_RECORD_MOMENT) {
        struct rsci_moment_record *kept = rsci_array_add(&opening->open->moments, sizeof *kept);
        *kept = record->moment;
    } else if (record->type == RSCI_RECORD_SPAN) {
        if (rsci_run_kind(run, opening->node, record->span.kind).kind_class == RSC_KIND_WORK)
            keep_span(opening->open, record->span.kind, record->time, record->span.length_ns);
    } else if (record->type == RSCI_RECORD_MESSAGE) {
        keep_span(opening->open, record->message.kind, record->time, record->message.handler_ns);
    } else if (record->type == RSCI_RECORD_BARRIER) {
        const char **name = rsci_table_row(&opening->chunks->barrier_names,
                                           RSCI_KEY(record->barrier.barrier), sizeof *name);
        if (name)
            *name = rsci_table_intern(&run->texts, record->barrier.name);
    }
}

static int compare_ids(const void *left, const void *right)
{
    const struct rsci_moment_record *a = left;
    const struct rsci_moment_record *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

const struct rsci_moment_record *rsci_chunk_moment(const struct rsci_open_chunk *chunk, uint64_t id)
{
    struct rsci_moment_record key = {.id = id};
    size_t count = RSCI_BUFFER_COUNT(&chunk->moments, struct rsci_moment_record);
    return count ? bsearch(&key, chunk->moments.data, count, sizeof key, compare_ids) : NULL;
}

static int compare_ends(const void *left, const void *right)
{
    const struct rsci_worker_span *a = left;
    const struct rsci_worker_span *b = right;
    return (a->end > b->end) - (a->end < b->end);
}

static void sort(struct rsci_buffer *array, size_t item_bytes,
                 int (*compare)(const void *, const void *))
{
    if (array->size > 0)
        qsort(array->data, array->size / item_bytes, item_bytes, compare);
}

static const struct rsci_open_chunk *open_chunk(struct rsci_chunks *chunks, uint32_t node,
                                                size_t index)
{
    struct chunk *chunk = &chunks->nodes[node].chunks[index];
    if (chunk->is_held)
        return &chunk->open;
    if (chunks->held_bytes > MOST_HELD_BYTES)
        release_all(chunks);
    rsci_run_read_as_written(chunks->run, rsci_run_node(chunks->run, node), index, 1, keep_record,
                             &(struct opening){chunks, node, &chunk->open});
    sort(&chunk->open.moments, sizeof(struct rsci_moment_record), compare_ids);
    sort(&chunk->open.spans, sizeof(struct rsci_worker_span), compare_ends);
    chunk->is_held = chunk->was_opened = true;
    chunks->held_bytes += bytes_of(&chunk->open);
    chunks->opened++;
    return &chunk->open;
}

const struct rsci_open_chunk *rsci_chunks_next(struct rsci_chunks *chunks,
                                               struct rsci_chunk_search *search)
{
    const struct rsci_node_chunks *own = &chunks->nodes[search->node];
    while (search->passed < own->ahead) {
        size_t index = own->ahead - ++search->passed;
        if (own->chunks[index].reach < search->from)
            break;
        if (own->places[index].earliest <= search->until &&
            own->places[index].latest >= search->from)
            return open_chunk(chunks, search->node, index);
    }
    return NULL;
}

int64_t rsci_chunks_bound(const struct rsci_chunks *chunks, uint32_t node, int64_t job_time)
{
    const struct rsci_node_chunks *own = &chunks->nodes[node];
    const struct rsci_node_log *log = rsci_run_node(chunks->run, node);
    for (size_t index = own->ahead; index-- > 0;) {
        if (rsci_node_job_time(log, own->chunks[index].reach) <= job_time)
            return own->chunks[index].reach + 1;
    }
    return INT64_MIN;
}

void rsci_chunks_retreat(struct rsci_chunks *chunks, uint32_t node, int64_t time)
{
    struct rsci_node_chunks *own = &chunks->nodes[node];
    while (own->ahead > 0 && own->places[own->ahead - 1].earliest > time)
        release(chunks, &own->chunks[--own->ahead]);
}

/* Its totals, which have the name, are written some time after each trigger. */
const char *rsci_chunks_barrier_name(struct rsci_chunks *chunks, uint32_t node, uint64_t barrier,
                                     int64_t time)
{
    const struct rsci_node_chunks *own = &chunks->nodes[node];
    const char *const *name = rsci_table_find(&chunks->barrier_names, RSCI_KEY(barrier));
    if (rsci_run_node(chunks->run, node)->levels[RSC_DOMAIN_BARRIER] == RSC_LEVEL_OFF)
        return name ? *name : NULL;
    for (size_t index = 0; !name && index < own->count; index++) {
        if (own->chunks[index].was_opened || own->places[index].latest < time)
            continue;
        open_chunk(chunks, node, index);
        name = rsci_table_find(&chunks->barrier_names, RSCI_KEY(barrier));
    }
    return name ? *name : NULL;
}
