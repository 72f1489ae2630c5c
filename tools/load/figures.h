/* Arithmetic on numbers that came from a file, and so may be anything. */
#ifndef TOOLS_LOAD_FIGURES_H
#define TOOLS_LOAD_FIGURES_H

#include <stdint.h>

#include "base/macros.h"

/* 36 years: small enough that a few times can be added and subtracted without overflow. */
#define RSCI_FARTHEST_NS ((int64_t)1 << 60)

static inline int64_t rsci_bounded_time(int64_t ns)
{
    return RSCI_MAX(RSCI_MIN(ns, RSCI_FARTHEST_NS), -RSCI_FARTHEST_NS);
}

/* Totals stop at the largest integer that we can write as JSON. */
static inline void rsci_accumulate(uint64_t *total, uint64_t amount)
{
    *total += RSCI_MIN(amount, INT64_MAX - *total);
}

static inline void rsci_keep_largest(uint64_t *largest, uint64_t amount)
{
    *largest = RSCI_MAX(*largest, amount);
}

static inline uint64_t rsci_mean(uint64_t total, uint64_t count)
{
    return count ? total / count : 0;
}

static inline double rsci_share(uint64_t part, uint64_t whole)
{
    return whole ? (double)RSCI_MIN(part, whole) / (double)whole : 0;
}

#endif
