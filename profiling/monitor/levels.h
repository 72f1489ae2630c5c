/* Who wants each domain measured: its standing level, and the requests that are open. A change
 * takes effect in the calling thread, and the monitor then catches up with it. */
#ifndef PROFILING_MONITOR_LEVELS_H
#define PROFILING_MONITOR_LEVELS_H

#include "profiling/monitor/monitor.h"
#include "profiling/record/domain.h"

struct rsci_levels {
    pthread_mutex_t lock; /* among those who change these, or a domain */
    rsci_counter standing[RSCI_DOMAINS];
    rsci_counter highest[RSCI_DOMAINS]; /* that has stood since the monitor last caught up */
    struct rsci_mail news;

    /* The monitor's own. */
    enum rsc_level heard[RSCI_DOMAINS]; /* the standing ones, at the last news */
    struct rsci_mail sequel;
};

void rsci_levels_init(rsc_profiler *profiler);
void rsci_levels_fini(struct rsci_levels *levels);

/* rsc_level_set(), without its checks. */
void rsci_level_stand(rsc_profiler *profiler, enum rsc_domain domain, enum rsc_level level);

/* See rsci_domain_change(). Any thread may switch, if the monitor is about to make a demand of its
 * own; only the monitor may demand. */
void rsci_levels_switch(rsc_profiler *profiler, enum rsc_domain domain, enum rsc_level from,
                        enum rsc_level to);
void rsci_levels_demand(rsc_profiler *profiler, enum rsc_domain domain, enum rsc_level from,
                        enum rsc_level to);
/* Any thread. The monitor follows in its own time. */
void rsci_levels_demand_anywhere(rsc_profiler *profiler, enum rsc_domain domain,
                                 enum rsc_level from, enum rsc_level to);

static inline enum rsc_level rsci_standing_level(const struct rsci_levels *levels,
                                                 enum rsc_domain domain)
{
    return (enum rsc_level)rsci_counter_get(&levels->standing[domain]);
}

#endif
