/* Arrays whose items start with an int64_t time, kept in its order. */
#ifndef TOOLS_LOAD_BY_TIME_H
#define TOOLS_LOAD_BY_TIME_H

#include <stdint.h>
#include <stdlib.h>

static inline int rsci_compare_by_time(const void *left, const void *right)
{
    const int64_t *a = left;
    const int64_t *b = right;
    return (*a > *b) - (*a < *b);
}

static inline void rsci_sort_by_time(void *items, size_t item_bytes, size_t count)
{
    if (count > 0)
        qsort(items, count, item_bytes, rsci_compare_by_time);
}

/* How many are at `time` or earlier. */
static inline size_t rsci_count_until(const void *items, size_t item_bytes, size_t count,
                                      int64_t time)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (rsci_compare_by_time((const char *)items + middle * item_bytes, &time) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
