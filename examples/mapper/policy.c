#include "examples/mapper/policy.h"

#include <math.h>

#include <rscope/snapshot.h>

#define LEAST_WEIGHT 0.01 /* not 0, so that nodes still take turns when all are busy */
#define UNKNOWN_WEIGHT 0.5
#define STALE_SPANS 10

uint32_t place_round_robin(struct mapper *mapper)
{
    return mapper->turn++ % mapper->nodes;
}

/* The share of its workers' time that a node has to spare. */
static double weight_of(const rsc_profiler *profiler, uint32_t node)
{
    struct rsc_snapshot snapshot;
    if (rsc_snapshot_get(profiler, node, &snapshot, sizeof snapshot) != RSC_OK)
        return UNKNOWN_WEIGHT; /* its first figures have not come yet */
    if (snapshot.age_ns > STALE_SPANS * snapshot.span_ns)
        return LEAST_WEIGHT; /* it has fallen silent, however idle it was before */
    return fmax(1 - snapshot.workers_busy, LEAST_WEIGHT);
}

/* Nodes take turns in proportion to their weights. Always choosing the least busy would send every
 * task to one node until the next snapshot. */
uint32_t place_by_snapshot(struct mapper *mapper)
{
    uint32_t chosen = 0;
    double total = 0;
    for (uint32_t node = 0; node < mapper->nodes; node++) {
        double weight = weight_of(mapper->profiler, node);
        total += weight;
        mapper->credit[node] += weight;
        if (mapper->credit[node] > mapper->credit[chosen])
            chosen = node;
    }
    mapper->credit[chosen] -= total;
    return chosen;
}
