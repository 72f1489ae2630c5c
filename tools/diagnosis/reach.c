#include "tools/diagnosis/reach.h"

#include <stdlib.h>

int64_t rsci_known_until(const struct rsci_run *run, const struct rsci_node_log *log)
{
    return log->audited && log->audit.final ? run->end : rsci_node_job_time(log, log->latest);
}

double rsci_known_ns(const struct rsci_run *run, uint32_t node)
{
    const struct rsci_node_log *log = rsci_run_node(run, node);
    return log ? (double)rsci_known_until(run, log) - (double)run->start : 0;
}

double rsci_other_logs(const struct rsci_reach *reach, const struct rsci_run *run, uint32_t node)
{
    double known_ns = rsci_known_ns(run, node);
    return (reach->known_ns - known_ns) / known_ns;
}

static uint64_t slots_of(const struct rsci_run_report *report, uint32_t node)
{
    const struct rsci_run *run = report->run;
    const struct rsci_node_log *log = rsci_run_node(run, node);
    if (!log)
        return 0;
    int64_t until = rsci_known_until(run, log);
    uint64_t unknown = until < run->end ? rsci_axis_slots(&report->axis, until, run->end) : 0;
    return (((uint64_t)1 << report->axis.slots) - 1) & ~unknown;
}

void rsci_reach_init(struct rsci_reach *reach, const struct rsci_run_report *report)
{
    uint32_t nodes = report->run->node_count;
    *reach = (struct rsci_reach){.slots = rsci_allocate(nodes * sizeof *reach->slots)};
    uint64_t covered = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        reach->slots[node] = slots_of(report, node);
        reach->pair_slots |= covered & reach->slots[node];
        covered |= reach->slots[node];
        reach->known_ns += rsci_known_ns(report->run, node);
    }
}

void rsci_reach_fini(struct rsci_reach *reach)
{
    free(reach->slots);
}
