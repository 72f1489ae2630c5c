#include "profiling/record/domain.h"

static void set_gate(struct rsci_domain *domain, int64_t gate)
{
    atomic_store_explicit(&domain->gate, gate, memory_order_release);
}

void rsci_domain_init(struct rsci_domain *domain, enum rsc_level logged)
{
    const int64_t first_time = 1;
    domain->logged = logged;
    set_gate(domain, ~first_time);
    if (logged != RSC_LEVEL_OFF)
        rsci_domain_demand(domain, first_time);
}

void rsci_domain_demand(struct rsci_domain *domain, uint64_t now)
{
    if (domain->demands++ > 0)
        return;
    rsci_counter_set(&domain->last_on, now);
    set_gate(domain, (int64_t)rsci_excess(now, rsci_domain_time(rsci_domain_gate(domain), now)));
    if (domain->first_on == 0)
        domain->first_on = now;
}

void rsci_domain_release(struct rsci_domain *domain, uint64_t now)
{
    if (--domain->demands > 0)
        return;
    set_gate(domain, ~(int64_t)rsci_domain_time(rsci_domain_gate(domain), now));
    domain->last_off = now;
}
