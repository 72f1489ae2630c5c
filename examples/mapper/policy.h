/* Two ways to choose the node for the next task. */
#ifndef EXAMPLES_MAPPER_POLICY_H
#define EXAMPLES_MAPPER_POLICY_H

#include <rscope/common.h>

struct mapper {
    const rsc_profiler *profiler;
    uint32_t nodes;
    uint32_t turn;  /* of round-robin */
    double *credit; /* by node, zero at first: how far it is behind its share */
};

uint32_t place_round_robin(struct mapper *mapper);
/* It needs rsc_watch() of all nodes, and nothing else: not even word of which tasks have ended. */
uint32_t place_by_snapshot(struct mapper *mapper);

#endif
