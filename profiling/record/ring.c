#include "profiling/record/ring.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPARE_CELLS = RSCI_MAX_FIELDS,
    FEWEST_CELLS = 2 * RSCI_MAX_FIELDS
};

void rsci_ring_init(struct rsci_ring *ring, uint64_t bytes)
{
    uint64_t cells = bytes / sizeof *ring->cells;
    if (cells < FEWEST_CELLS)
        return;
    ring->capacity = (uint64_t)1 << (63 - __builtin_clzl(cells));
}

void rsci_ring_fini(struct rsci_ring *ring)
{
    free(ring->cells);
}

static void look_for_room(struct rsci_ring *ring)
{
    if (!ring->cells && ring->capacity > 0)
        ring->cells = malloc((ring->capacity + SPARE_CELLS) * sizeof *ring->cells);
    if (ring->cells)
        ring->limit = atomic_load_explicit(&ring->tail, memory_order_acquire) + ring->capacity;
}

void rsci_ring_put(struct rsci_ring *ring, enum rsci_record_type type, const void *record)
{
    size_t bytes = rsci_schema_of(type)->field_count * sizeof *ring->cells;
    void *room = rsci_ring_reserve(ring, type, bytes);
    if (!room) {
        look_for_room(ring);
        room = rsci_ring_reserve(ring, type, bytes);
    }
    if (room) {
        memcpy(room, record, bytes);
        rsci_ring_commit(ring, bytes);
    } else {
        rsci_counter_add(&ring->dropped[type - RSCI_FIRST_ITEM_RECORD], 1);
    }
}

unsigned rsci_ring_drain(struct rsci_ring *ring, uint64_t end, rsci_ring_visitor visit,
                         void *context)
{
    /* See Note [Ring handoff]. */
    uint64_t start = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    for (uint64_t tail = start; tail < end;) {
        const uint64_t *cells = ring->cells + (tail & (ring->capacity - 1));
        visit(context, (enum rsci_record_type)cells[0], cells + 1);
        tail += 1 + rsci_schema_of(cells[0])->field_count;
        atomic_store_explicit(&ring->tail, tail, memory_order_release);
    }
    return end == start ? 0 : (unsigned)(100 * (end - start) / ring->capacity);
}

uint64_t rsci_ring_take_drops(struct rsci_ring *ring, enum rsci_record_type type)
{
    unsigned index = type - RSCI_FIRST_ITEM_RECORD;
    uint64_t fresh = rsci_counter_get(&ring->dropped[index]) - ring->dropped_seen[index];
    ring->dropped_seen[index] += fresh;
    return fresh;
}
