/* A barrier on its owner: counting, reducing and triggering. */
#ifndef RUNTIME_BARRIER_OWNER_H
#define RUNTIME_BARRIER_OWNER_H

#include "runtime/barrier/barrier.h"

/* An arrival, or a change to the count. It travels, followed by the value to reduce, if any.
 *
 * A change and the arrivals that it makes room for may come from different nodes, and so in any
 * order. Each change therefore has a job-wide number, which the altered handle carries, and the
 * owner sets aside whatever is made with that handle until the change has landed. */
struct rsci_adjustment {
    rsc_event generation;
    uint64_t needs;  /* a change's number, or 0 */
    uint64_t number; /* 0 for an arrival */
    int32_t delta;   /* to the arrivals still missing */
    uint32_t poisoned;
    struct rsc_arrival arrival;
};

struct rsci_barrier_owner {
    uint32_t arrivals;
    rsc_rt_reduce_fn reduce;
    struct rsci_map open;                /* generations with any adjustment so far, by number */
    struct rsci_open_generation *latest; /* the last to trigger, for who arrived in it */
    struct rsci_map subscribers;         /* by node + 1 */
    char initial[];
};

void rsci_owner_create_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t arrivals,
                              rsc_rt_reduce_fn reduce, struct rsc_bytes initial);
/* Tells the probe of an open generation that has only some of its arrivals. */
void rsci_owner_free_locked(struct rsci_barrier *barrier);
/* Lists the next generation, if any node waits for it. */
void rsci_owner_list_locked(const rsc_rt *rt, const struct rsci_barrier *barrier,
                            rsc_census *census);

/* Both say what is wrong, since the caller may be on another node. */
rsc_status rsci_owner_adjust(rsc_rt *rt, uint32_t source, const struct rsci_adjustment *adjustment,
                             struct rsc_bytes value);
rsc_status rsci_owner_destroy(rsc_rt *rt, rsc_event event);

void rsci_barrier_on_adjust(void *context, const struct rsci_message *message);
void rsci_barrier_on_destroy(void *context, const struct rsci_message *message);

#endif
