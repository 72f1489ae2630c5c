/* The tasks that the mapper places, and the fault that slows one node. */
#ifndef EXAMPLES_MAPPER_WORKLOAD_H
#define EXAMPLES_MAPPER_WORKLOAD_H

#include <semaphore.h>

#include <rscope/runtime.h>

struct workload {
    rsc_rt *rt;
    uint32_t task;
    uint32_t done_message;
    uint32_t block_ms; /* the faulty node's */

    /* Node 0's. */
    uint32_t tasks;
    uint32_t most_in_flight;
    sem_t room;            /* for more tasks in flight */
    rsc_instance *scratch; /* by node: a place for each task, since they run at the same time */
    uint32_t *ran_on;      /* by node: how many tasks */
    uint32_t *runs;        /* by task: how often it ran */
};

/* On every node, before the runtime starts. */
void workload_register(struct workload *workload, rsc_rt *rt);
/* Keeps one of this node's workers in items that each block this long, until the job ends. */
void workload_occupy_worker(struct workload *workload, uint32_t block_ms);

/* The rest is for node 0. */
void workload_init(struct workload *workload, uint32_t tasks);
void workload_fini(struct workload *workload);
/* Blocks until one more task may be in flight. Call it before each spawn. */
void workload_await_room(struct workload *workload);
void workload_spawn(const struct workload *workload, uint32_t number, uint32_t node);
/* Waits for all tasks, and says whether each ran exactly once. */
bool workload_finish(struct workload *workload);

#endif
