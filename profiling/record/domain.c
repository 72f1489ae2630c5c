#include "profiling/record/domain.h"

#define NEVER UINT64_MAX

static void set_gate(struct rsci_domain *domain, int64_t gate)
{
    atomic_store_explicit(&domain->gate, gate, memory_order_release);
}

void rsci_domain_init(struct rsci_domain *domain)
{
    const int64_t first_time = 1;
    rsci_counter_set(&domain->traced_from, NEVER);
    set_gate(domain, ~first_time);
}

static enum rsc_level highest_demanded(const struct rsci_domain *domain)
{
    unsigned index = RSCI_LEVELS - 1;
    while (index > 0 && domain->demands[index] == 0)
        index--;
    return (enum rsc_level)(index * RSCI_LEVEL_STEP);
}

void rsci_domain_change(struct rsci_domain *domain, enum rsc_level from, enum rsc_level to,
                        uint64_t now)
{
    domain->demands[from / RSCI_LEVEL_STEP]--;
    domain->demands[to / RSCI_LEVEL_STEP]++;
    enum rsc_level level = highest_demanded(domain);
    int64_t gate = rsci_domain_gate(domain);
    uint64_t time = rsci_domain_time(gate, now);
    if (gate < 0 && level != RSC_LEVEL_OFF) {
        if (rsci_counter_get(&domain->first_on) == 0)
            rsci_counter_set(&domain->first_on, now);
        rsci_counter_set(&domain->last_on, now);
        rsci_counter_set(&domain->whole_from, time);
        gate = (int64_t)rsci_excess(now, time);
    } else if (gate >= 0 && level == RSC_LEVEL_OFF) {
        rsci_counter_set(&domain->last_off, now);
        gate = ~(int64_t)time;
    }
    rsci_counter_set(&domain->traced_from,
                     level == RSC_LEVEL_TRACE ? rsci_counter_get(&domain->whole_from) : NEVER);
    rsci_counter_set(&domain->level, level);
    set_gate(domain, gate);
}
