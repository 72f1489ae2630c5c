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
    return RSCI_MIN(rsci_bit_length(ns), RSCI_DURATION_BUCKETS - 1);
}

static inline unsigned rsci_age_bucket(uint64_t ns)
{
    return RSCI_MIN((rsci_bit_length(ns >> RSCI_AGE_FIRST_BITS) + 1) / 2, RSCI_AGE_BUCKETS - 1);
}

/* Adds to a list in the log's form, which leaves out the empty buckets at the top. */
static inline void rsci_histogram_add(uint64_t *list, const rsci_counter *buckets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        list[i + 1] += rsci_counter_get(&buckets[i]);
        if (list[i + 1] > 0)
            list[0] = RSCI_MAX(list[0], i + 1);
    }
}

#endif
