/* How many of something have begun and ended, for the profiler's monitor to read without a lock. */
#ifndef RUNTIME_TURNOVER_H
#define RUNTIME_TURNOVER_H

#include "base/counter.h"

struct rsci_turnover {
    rsci_counter begun;
    rsci_counter ended;
};

/* Adds how many have ended to one figure, and how many are going on to the other. */
static inline void rsci_turnover_tell(const struct rsci_turnover *turnover, int64_t *ended,
                                      int64_t *going_on)
{
    uint64_t over = rsci_counter_get(&turnover->ended);
    *ended += (int64_t)over;
    *going_on += (int64_t)rsci_excess(rsci_counter_get(&turnover->begun), over);
}

#endif
