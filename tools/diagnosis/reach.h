/* How far each node's log tells what the node did. A node enters a comparison only if its log
 * covers all the time that is compared, so one that was cut does no more harm than one that is
 * missing. */
#ifndef TOOLS_DIAGNOSIS_REACH_H
#define TOOLS_DIAGNOSIS_REACH_H

#include "tools/analysis/report.h"

struct rsci_reach {
    uint64_t *slots;     /* for each node, those that its log covers: the first so many */
    uint64_t pair_slots; /* that at least two logs cover */
    double known_ns;     /* summed over the logs */
};

void rsci_reach_init(struct rsci_reach *reach, const struct rsci_run_report *report);
void rsci_reach_fini(struct rsci_reach *reach);

/* The job time up to which a log tells what its node did. */
int64_t rsci_known_until(const struct rsci_run *run, const struct rsci_node_log *log);
/* For how much of the run it does; 0 without a log. */
double rsci_known_ns(const struct rsci_run *run, uint32_t node);

/* How many logs as long as this node's the others amount to. */
double rsci_other_logs(const struct rsci_reach *reach, const struct rsci_run *run, uint32_t node);

static inline bool rsci_reach_covers(const struct rsci_reach *reach, uint32_t node, uint64_t slots)
{
    return (slots & ~reach->slots[node]) == 0;
}

/* Those in which the node can be set against some other. */
static inline uint64_t rsci_comparable_slots(const struct rsci_reach *reach, uint32_t node)
{
    return reach->slots[node] & reach->pair_slots;
}

#endif
