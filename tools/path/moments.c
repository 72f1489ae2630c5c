#include "tools/path/moments.h"

#include <stdlib.h>

#include "tools/load/figures.h"

void rsci_moments_init(struct rsci_moments *moments, struct rsci_run *run)
{
    rsci_chunks_init(&moments->chunks, run);
    moments->taken = rsci_allocate(run->node_count * sizeof *moments->taken);
    for (uint32_t node = 0; node < run->node_count; node++)
        moments->taken[node] = RSCI_FARTHEST_NS;
}

void rsci_moments_fini(struct rsci_moments *moments)
{
    rsci_chunks_fini(&moments->chunks);
    free(moments->taken);
}

struct rsci_moment_place rsci_moments_place(const struct rsci_moments *moments, uint32_t node,
                                            uint64_t id)
{
    int64_t local = (int64_t)RSCI_MIN(id, (uint64_t)RSCI_FARTHEST_NS);
    return (struct rsci_moment_place){
        node, id, rsci_node_job_time(rsci_run_node(moments->chunks.run, node), local)};
}

bool rsci_moments_may_take(const struct rsci_moments *moments, uint32_t node, uint64_t id)
{
    return id != 0 && id < moments->taken[node];
}

static void advance(struct rsci_moments *moments, uint32_t node, bool must_be_end,
                    struct rsci_moment_place *place)
{
    struct rsci_chunk_search search = {.node = node,
                                       .from =
                                           rsci_chunks_bound(&moments->chunks, node, place->time),
                                       .until = (int64_t)moments->taken[node]};
    uint64_t latest = 0;
    for (const struct rsci_open_chunk *chunk;
         (chunk = rsci_chunks_next(&moments->chunks, &search));) {
        const struct rsci_moment_record *records =
            RSCI_BUFFER_ITEMS(&chunk->moments, struct rsci_moment_record);
        for (size_t i = 0; i < RSCI_BUFFER_COUNT(&chunk->moments, struct rsci_moment_record); i++) {
            if ((records[i].is_end || !must_be_end) &&
                rsci_moments_may_take(moments, node, records[i].id))
                rsci_keep_largest(&latest, records[i].id);
        }
        search.from = RSCI_MAX(search.from, (int64_t)latest);
    }
    struct rsci_moment_place found = rsci_moments_place(moments, node, latest);
    if (found.id && found.time > place->time)
        *place = found;
}

static bool find_last(struct rsci_moments *moments, bool must_be_end,
                      struct rsci_moment_place *last)
{
    const struct rsci_run *run = moments->chunks.run;
    *last = (struct rsci_moment_place){.time = INT64_MIN};
    for (uint32_t node = 0; node < run->node_count; node++) {
        if (rsci_run_node(run, node))
            advance(moments, node, must_be_end, last);
    }
    return last->id != 0;
}

bool rsci_moments_last(struct rsci_moments *moments, struct rsci_moment_place *place)
{
    return find_last(moments, true, place) || find_last(moments, false, place);
}

void rsci_moments_advance_to_end(struct rsci_moments *moments, uint32_t node,
                                 struct rsci_moment_place *place)
{
    advance(moments, node, true, place);
}

bool rsci_moments_take(struct rsci_moments *moments, uint32_t node, uint64_t id,
                       struct rsci_moment_record *record)
{
    moments->taken[node] = id;
    rsci_chunks_retreat(&moments->chunks, node, (int64_t)id);
    struct rsci_chunk_search search = {.node = node, .from = (int64_t)id, .until = (int64_t)id};
    for (const struct rsci_open_chunk *chunk;
         (chunk = rsci_chunks_next(&moments->chunks, &search));) {
        const struct rsci_moment_record *found = rsci_chunk_moment(chunk, id);
        if (found) {
            *record = *found;
            return true;
        }
    }
    return false;
}
