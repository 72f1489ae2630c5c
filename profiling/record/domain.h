/* A domain, and whether it is being measured.
 *
 * Note [Domain time]
 * A domain has a clock that runs only while the domain is on, and recorders time their spans by it.
 * A span that straddles a switch, such as a long sleep, then counts exactly the part that was
 * measured, and the thread need not hear of the switch. One word holds the whole clock, so a probe
 * never sees half a switch: while on it is the total time spent off, and while off it is the
 * complement of the time at which the clock stands. */
#ifndef PROFILING_RECORD_DOMAIN_H
#define PROFILING_RECORD_DOMAIN_H

#include <rscope/profiling.h>

#include "base/clock.h"
#include "base/counter.h"

enum rsci_domain_id {
    RSCI_DOMAIN_OPS,
    RSCI_DOMAIN_BGWORK,
    RSCI_DOMAIN_NETWORK,
    RSCI_DOMAIN_BARRIER,
    RSCI_DOMAINS,
};

struct rsci_domain {
    _Atomic int64_t gate;  /* see Note [Domain time]; it releases last_on */
    rsci_counter last_on;  /* local time */
    enum rsc_level logged; /* what the flags ask for */

    /* The monitor's own. */
    uint64_t demands;  /* the log, and each open window */
    uint64_t first_on; /* local times; 0 for never */
    uint64_t last_off;
};

void rsci_domain_init(struct rsci_domain *domain, enum rsc_level logged);
void rsci_domain_demand(struct rsci_domain *domain, uint64_t now);
void rsci_domain_release(struct rsci_domain *domain, uint64_t now);

static inline int64_t rsci_domain_gate(const struct rsci_domain *domain)
{
    return atomic_load_explicit(&domain->gate, memory_order_acquire);
}

static inline bool rsci_domain_on(const struct rsci_domain *domain)
{
    return rsci_domain_gate(domain) >= 0;
}

/* Never 0. */
static inline uint64_t rsci_domain_time(int64_t gate, uint64_t local)
{
    return gate < 0 ? (uint64_t)~gate : RSCI_MAX(rsci_excess(local, (uint64_t)gate), 1);
}

#endif
