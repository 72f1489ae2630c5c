/* A domain, and the level at which it is being measured.
 *
 * Note [Domain time]
 * A domain has a clock that runs only while the domain is on, and recorders time their spans by it.
 * A span that straddles a switch, such as a long sleep, then counts exactly the part that was
 * measured, and the thread need not hear of the switch. One word holds the whole clock, so a probe
 * never sees half a switch: while on it is the total time spent off, and while off it is the
 * complement of the time at which the clock stands. An item gets a record only if it began after
 * the domain last came on, so that no record is of half an item. Time alone cannot tell that of one
 * that began just as the domain went off, so a recorder also notices that the gate has changed, and
 * a pass through a region remembers how often the domain had come on. */
#ifndef PROFILING_RECORD_DOMAIN_H
#define PROFILING_RECORD_DOMAIN_H

#include <rscope/profiling.h>

#include "base/clock.h"
#include "base/counter.h"

#define RSCI_DOMAINS 4
#define RSCI_LEVEL_STEP 10 /* between the levels' numbers */
#define RSCI_LEVELS (RSC_LEVEL_TRACE / RSCI_LEVEL_STEP + 1)

/* Written under the lock of struct rsci_levels. The gate releases the times. */
struct rsci_domain {
    _Atomic int64_t gate;     /* see Note [Domain time] */
    rsci_counter whole_from;  /* domain time: items that began since are whole */
    rsci_counter traced_from; /* the same at RSC_LEVEL_TRACE, and otherwise never */
    rsci_counter level;       /* the highest demanded */
    rsci_counter times_on;    /* it releases the gate from before it came on */
    rsci_counter first_on;    /* local times; 0 for never */
    rsci_counter last_on;
    rsci_counter last_off;
    uint64_t demands[RSCI_LEVELS];
};

static inline bool rsci_is_level(uint64_t number)
{
    return number <= RSC_LEVEL_TRACE && number % RSCI_LEVEL_STEP == 0;
}

static inline bool rsci_any_level(const enum rsc_level levels[RSCI_DOMAINS], enum rsc_level least)
{
    bool reaches = false;
    for (int domain = 0; domain < RSCI_DOMAINS; domain++)
        reaches |= levels[domain] >= least;
    return reaches;
}

void rsci_domain_init(struct rsci_domain *domain);
/* Replaces a demand for one level with a demand for another. Off is no demand. Without a clock, the
 * change is dated to the start of the run. */
void rsci_domain_change(struct rsci_domain *domain, enum rsc_level from, enum rsc_level to,
                        const struct rsci_clock *clock);

static inline int64_t rsci_domain_gate(const struct rsci_domain *domain)
{
    return atomic_load_explicit(&domain->gate, memory_order_acquire);
}

static inline uint64_t rsci_domain_times_on(const struct rsci_domain *domain)
{
    return atomic_load_explicit(&domain->times_on, memory_order_acquire);
}

static inline bool rsci_domain_on(const struct rsci_domain *domain)
{
    return rsci_domain_gate(domain) >= 0;
}

static inline enum rsc_level rsci_domain_level(const struct rsci_domain *domain)
{
    return (enum rsc_level)rsci_counter_get(&domain->level);
}

static inline bool rsci_domain_keeps_items(const struct rsci_domain *domain)
{
    return rsci_domain_level(domain) >= RSC_LEVEL_SAMPLED;
}

/* Never 0. */
static inline uint64_t rsci_domain_time(int64_t gate, uint64_t local)
{
    return gate < 0 ? (uint64_t)~gate : RSCI_MAX(rsci_excess(local, (uint64_t)gate), 1);
}

#endif
