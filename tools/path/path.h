/* The critical path of a run: a walk backwards along last causes. Its steps tile its span. */
#ifndef TOOLS_PATH_PATH_H
#define TOOLS_PATH_PATH_H

#include "tools/load/run.h"
#include "tools/path/sums.h"

/* What waited, in which queue, and behind what. */
#define RSCI_BY_WAIT (RSCI_BY_STAGE | RSCI_BY_NAME | RSCI_BY_BEHIND)

struct rsci_path {
    struct rsci_run *run;
    int64_t start; /* job times */
    int64_t end;
    struct rsci_steps steps;
    bool starts_late; /* where -prof:keep has removed what came before */
    uint64_t unknown_ns;
    uint64_t holes;           /* the steps of RSC_STAGE_UNKNOWN */
    uint64_t clock_conflicts; /* causes that the clocks put after their effects */
    uint64_t chunks_opened;

    /* Of struct rsci_step_sum, largest first. */
    struct rsci_table stages;
    struct rsci_table names; /* by stage and name */
    struct rsci_table nodes;
    struct rsci_table node_stages;
    struct rsci_table waits;   /* the time of what held a worker or processor, by RSCI_BY_WAIT */
    struct rsci_table missing; /* the holes in nodes without a log, by node */
};

/* Says why if the run has no path. Call fini either way. */
RSC_CHECKED rsc_status rsci_path_init(struct rsci_path *path, struct rsci_run *run);
void rsci_path_fini(struct rsci_path *path);

/* For the walks. The step ends where the path so far starts, and starts no later. */
void rsci_path_prepend(struct rsci_path *path, struct rsci_step step);

static inline uint64_t rsci_path_ns(const struct rsci_path *path)
{
    return (uint64_t)(path->end - path->start);
}

#endif
