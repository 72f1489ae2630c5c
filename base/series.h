/* An array that grows without moving its items, at a constant cost for each. One thread may add
 * while others read the items that it has told them about. */
#ifndef BASE_SERIES_H
#define BASE_SERIES_H

#include <stddef.h>
#include <stdint.h>

struct rsci_series {
    size_t item_bytes;            /* set this, and zero the rest */
    _Atomic(char *) segments[29]; /* each twice as long as the one before */
};

/* The item, zeroed if it is new, or NULL if memory ran out. */
void *rsci_series_make(struct rsci_series *series, uint32_t index);
/* NULL if there was never room for it. */
void *rsci_series_at(const struct rsci_series *series, uint32_t index);
void rsci_series_fini(struct rsci_series *series);

#endif
