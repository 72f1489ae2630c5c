/* The buckets of the logarithmic histograms that profiling/log/records.h describes. */
#ifndef PROFILING_RECORD_HISTOGRAM_H
#define PROFILING_RECORD_HISTOGRAM_H

#include "base/counter.h"
#include "base/macros.h"
#include "profiling/log/records.h"

/* For values under 2^63. The extra bit spares a branch for zero. */
static inline unsigned rsci_bit_length(uint64_t value)
{
    return 63U ^ (unsigned)__builtin_clzl(value << 1 | 1);
}

static inline unsigned rsci_duration_bucket(uint64_t ns)
{
    return RSCI_MIN(rsci_bit_length(ns), RSC_BUCKETS - 1);
}

static inline unsigned rsci_age_bucket(uint64_t ns)
{
    return RSCI_MIN((rsci_bit_length(ns >> RSCI_AGE_FIRST_BITS) + 1) / 2, RSC_COARSE_BUCKETS - 1);
}

/* Adds to a list in the log's form, which leaves out the empty buckets at the top. Returns how many
 * values the list now holds. */
static inline uint64_t rsci_histogram_add(uint64_t *list, const rsci_counter *buckets, size_t count)
{
    uint64_t values = 0;
    for (size_t i = 0; i < count; i++) {
        list[i + 1] += rsci_counter_get(&buckets[i]);
        values += list[i + 1];
        if (list[i + 1] > 0)
            list[0] = RSCI_MAX(list[0], i + 1);
    }
    return values;
}

static inline void rsci_histogram_read(uint64_t *copy, const rsci_counter *buckets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        copy[i] = rsci_counter_get(&buckets[i]);
}

#endif
