/* Realm gathers the addresses of all ranks' receiving workers into one array, a row for each rank,
 * and connects each of its sending workers to every other row in turn. So the order of the calls
 * gives the ranks, and the addresses' places in that array confirm them. */
#include "attach/ucp/endpoints.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/map.h"

struct endpoint {
    uintptr_t worker;
    uintptr_t peer_address;
    uintptr_t handle;
    uint32_t rank;
};

static struct {
    struct rsci_buffer made; /* of struct endpoint */
    struct rsci_map by_handle;
} endpoints;

void rsci_endpoint_note(const void *worker, const void *peer_address, const void *endpoint)
{
    struct endpoint made = {(uintptr_t)worker, (uintptr_t)peer_address, (uintptr_t)endpoint,
                            RSCI_NO_RANK};
    rsci_buffer_append(&endpoints.made, &made, sizeof made);
}

bool rsci_endpoints_exist(void)
{
    return endpoints.made.failed || RSCI_BUFFER_COUNT(&endpoints.made, struct endpoint) > 0;
}

static int by_worker_and_address(const void *left, const void *right)
{
    const struct endpoint *a = left;
    const struct endpoint *b = right;
    if (a->worker != b->worker)
        return a->worker < b->worker ? -1 : 1;
    return (a->peer_address > b->peer_address) - (a->peer_address < b->peer_address);
}

/* The place in the array of a worker's `index`th peer address. Our own row is left out. */
static size_t slot_of(size_t index, size_t row_slots, uint32_t own_rank)
{
    return index / row_slots < own_rank ? index : index + row_slots;
}

static bool assign_for_worker(struct endpoint *first, size_t count, uint32_t rank, uint32_t ranks)
{
    if (ranks < 2 || count % (ranks - 1) != 0)
        return false;
    size_t row_slots = count / (ranks - 1);
    size_t first_slot = slot_of(0, row_slots, rank);
    size_t slots = slot_of(count - 1, row_slots, rank) - first_slot;
    size_t slot_bytes = slots ? (first[count - 1].peer_address - first->peer_address) / slots : 0;
    for (size_t i = 0; i < count; i++) {
        size_t slot = slot_of(i, row_slots, rank);
        first[i].rank = (uint32_t)(slot / row_slots);
        if ((slots && !slot_bytes) ||
            first[i].peer_address != first->peer_address + (slot - first_slot) * slot_bytes ||
            rsci_map_put(&endpoints.by_handle, first[i].handle, &first[i]) != RSC_OK)
            return false;
    }
    return true;
}

bool rsci_endpoints_assign(uint32_t rank, uint32_t ranks)
{
    struct endpoint *all = RSCI_BUFFER_ITEMS(&endpoints.made, struct endpoint);
    size_t count = RSCI_BUFFER_COUNT(&endpoints.made, struct endpoint);
    if (endpoints.made.failed || count == 0)
        return false;
    qsort(all, count, sizeof *all, by_worker_and_address);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].worker == all[first].worker)
            end++;
        if (!assign_for_worker(&all[first], end - first, rank, ranks))
            return false;
    }
    return true;
}

uint32_t rsci_endpoint_rank(const void *endpoint)
{
    const struct endpoint *known = rsci_map_get(&endpoints.by_handle, (uintptr_t)endpoint);
    return known ? known->rank : RSCI_NO_RANK;
}
