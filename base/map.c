#include "base/map.h"

#include <stdlib.h>

#include "base/status.h"

struct rsci_map_slot {
    uint64_t key;
    void *value;
};

static size_t home_of(const struct rsci_map *map, uint64_t key)
{
    /* Fibonacci hashing: the top bits of the product depend on every bit of the key. */
    return (key * 0x9e3779b97f4a7c15U) >> (64 - __builtin_ctzl(map->capacity));
}

/* The key's slot, or the empty one where it belongs. */
static struct rsci_map_slot *find(const struct rsci_map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->slots[index].key != key && map->slots[index].key != 0)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static rsc_status grow(struct rsci_map *map)
{
    struct rsci_map larger = {.capacity = map->capacity ? 2 * map->capacity : 8,
                              .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return RSC_ERR_NO_MEMORY;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key != 0)
            *find(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return RSC_OK;
}

void *rsci_map_get(const struct rsci_map *map, uint64_t key)
{
    return map->count ? find(map, key)->value : NULL;
}

rsc_status rsci_map_put(struct rsci_map *map, uint64_t key, void *value)
{
    if (!rsci_map_get(map, key)) {
        if (4 * (map->count + 1) > 3 * map->capacity)
            RSCI_TRY(grow(map));
        map->count++;
    }
    *find(map, key) = (struct rsci_map_slot){key, value};
    return RSC_OK;
}

void *rsci_map_remove(struct rsci_map *map, uint64_t key)
{
    void *value = rsci_map_get(map, key);
    if (!value)
        return NULL;
    /* Pull later entries back over the hole, so that no search stops at it too early. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].key != 0; i = (i + 1) & mask) {
        if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
            map->slots[hole] = map->slots[i];
            hole = i;
        }
    }
    map->slots[hole] = (struct rsci_map_slot){0};
    map->count--;
    return value;
}

void *rsci_map_next(const struct rsci_map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        void *value = map->slots[(*cursor)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void rsci_map_fini(struct rsci_map *map, void (*release)(void *value))
{
    size_t cursor = 0;
    for (void *value; release && (value = rsci_map_next(map, &cursor));)
        release(value);
    free(map->slots);
    *map = (struct rsci_map){0};
}
