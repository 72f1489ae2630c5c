#include "base/series.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/macros.h"

enum {
    FIRST_SEGMENT_BITS = 4
};

static uint64_t segment_items(unsigned segment)
{
    return (uint64_t)1 << (segment + FIRST_SEGMENT_BITS);
}

static unsigned segment_of(uint32_t index)
{
    return 63U - (unsigned)__builtin_clzl(index + segment_items(0)) - FIRST_SEGMENT_BITS;
}

void *rsci_series_at(const struct rsci_series *series, uint32_t index)
{
    unsigned segment = segment_of(index);
    /* Acquires the zeroes that rsci_series_make() released. */
    char *items = atomic_load_explicit(&series->segments[segment], memory_order_acquire);
    uint64_t offset = index + segment_items(0) - segment_items(segment);
    return items ? items + offset * series->item_bytes : NULL;
}

void *rsci_series_make(struct rsci_series *series, uint32_t index)
{
    void *item = rsci_series_at(series, index);
    if (item)
        return item;
    unsigned segment = segment_of(index);
    atomic_store_explicit(&series->segments[segment],
                          calloc(segment_items(segment), series->item_bytes), memory_order_release);
    return rsci_series_at(series, index);
}

void rsci_series_fini(struct rsci_series *series)
{
    for (size_t i = 0; i < RSCI_COUNT_OF(series->segments); i++)
        free(atomic_exchange_explicit(&series->segments[i], NULL, memory_order_acquire));
}
