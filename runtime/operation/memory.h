/* The node's system memory, and the instances in it. */
#ifndef RUNTIME_OPERATION_MEMORY_H
#define RUNTIME_OPERATION_MEMORY_H

#include "runtime/operation/operation.h"

struct rsci_instance {
    uint64_t bytes;
    /* Under the memory's lock. */
    uint32_t holders;        /* the memory, and each transfer */
    rsc_op_profile *profile; /* NULL unless a request waits for its end */
    alignas(max_align_t) char data[];
};

struct rsci_memory {
    rsci_counter instances_named; /* by this node, in any memory */
    pthread_mutex_t lock;
    struct rsci_map instances;
    uint64_t used_bytes;
    uint64_t used_instances; /* also those that have been destroyed, and are still held */
    rsc_memory_probe *probe;
};

void rsci_memory_init(struct rsci_memory *memory);
RSC_CHECKED rsc_status rsci_memory_register(rsc_rt *rt);
/* At shutdown: answers the requests that wait for an instance to be destroyed. */
void rsci_memory_abandon(rsc_rt *rt);
void rsci_memory_fini(struct rsci_memory *memory);

void rsci_memory_allocate(struct rsci_op *op);
void rsci_memory_release(struct rsci_op *op);

/* Refuses what cannot be an instance of any node. */
RSC_CHECKED rsc_status rsci_instance_check(const rsc_rt *rt, rsc_instance instance);

/* Keeps an instance of this node from being freed, if it exists and has that range. */
RSC_CHECKED rsc_status rsci_instance_hold(rsc_rt *rt, struct rsc_rt_place place, uint64_t bytes,
                                          struct rsci_instance **instance);
/* For the allocation, which holds it until then. The profile may be NULL. */
void rsci_instance_adopt_profile(rsc_rt *rt, struct rsci_instance *instance,
                                 rsc_op_profile *profile);
/* Accepts NULL. */
void rsci_instance_drop(rsc_rt *rt, struct rsci_instance *instance);

#endif
