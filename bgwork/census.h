/* Looking at what is waiting from the profiler's monitor, which a stuck thread must not hold up. */
#ifndef BGWORK_CENSUS_H
#define BGWORK_CENSUS_H

#include <pthread.h>

#include <rscope/host.h>

struct rsci_census_taker {
    rsc_census *census;
    int64_t deadline_ns; /* CLOCK_MONOTONIC */
};

struct rsci_census_taker rsci_census_begin(rsc_census *census);
bool rsci_census_is_late(const struct rsci_census_taker *taker);
/* Waits only briefly. If it gives false, it has listed `part` as unread. */
bool rsci_census_lock(const struct rsci_census_taker *taker, pthread_mutex_t *lock,
                      const char *part);

#endif
