/* A hash map from non-zero 64-bit keys to non-NULL pointers. All zero is an empty map. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <rscope/common.h>

struct rsci_map {
    struct rsci_map_slot *slots;
    size_t capacity;
    size_t count;
};

void *rsci_map_get(const struct rsci_map *map, uint64_t key);
/* Replacing a key's value cannot fail. */
RSC_CHECKED rsc_status rsci_map_put(struct rsci_map *map, uint64_t key, void *value);
void *rsci_map_remove(struct rsci_map *map, uint64_t key);
/* Visits the values, from *cursor == 0 until it returns NULL. The map must not change meanwhile. */
void *rsci_map_next(const struct rsci_map *map, size_t *cursor);
/* `release` may be NULL. */
void rsci_map_fini(struct rsci_map *map, void (*release)(void *value));

#endif
