/* What a node can prove about its offset from job time.
 *
 * Note [Offset bounds]
 * No message arrives before it was sent, so each ping gives the offset an upper bound and each
 * reply a lower one. Two such pairs some time apart bound the drift in the same way. With that,
 * older bounds are carried forward, and fresh ones can only tighten them. A line fitted through the
 * round trips would be as close on a quiet network, but would prove nothing on a lopsided one.
 *
 * Two things are assumed: a drift of at most RSCI_MOST_DRIFT, which changes by at most 1 ppm a
 * second. Fresh bounds that contradict the older ones mean that a clock has stepped. */
#ifndef PROFILING_MONITOR_CLOCK_ESTIMATE_H
#define PROFILING_MONITOR_CLOCK_ESTIMATE_H

#include <stdbool.h>
#include <stdint.h>

#include "profiling/log/correction.h"

#define RSCI_ROUNDS_KEPT 16

struct rsci_offset_bounds {
    int64_t at; /* local time; 0 if there are none */
    int64_t low;
    int64_t high;
};

struct rsci_clock_bounds {
    struct rsci_offset_bounds offset;
    double least_drift;
    double most_drift;
};

/* All zero knows nothing. */
struct rsci_clock_estimate {
    struct rsci_clock_bounds bounds;
    struct rsci_offset_bounds kept[RSCI_ROUNDS_KEPT];
    unsigned rounds;
};

/* What still holds at a later time. */
struct rsci_clock_bounds rsci_clock_bounds_at(struct rsci_clock_bounds bounds, int64_t local);

/* False if they contradict what was known, which is then forgotten. */
bool rsci_clock_estimate_add(struct rsci_clock_estimate *estimate, struct rsci_offset_bounds fresh);
/* Keeps the present bounds, to measure the drift from. */
void rsci_clock_estimate_end_round(struct rsci_clock_estimate *estimate);

#endif
