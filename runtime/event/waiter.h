/* Whatever waits for an event or a barrier generation, and firing it. */
#ifndef RUNTIME_EVENT_WAITER_H
#define RUNTIME_EVENT_WAITER_H

#include <pthread.h>

#include <rscope/runtime.h>

#include "bgwork/pool.h"

enum rsci_outcome {
    RSCI_PENDING,
    RSCI_TRIGGERED,
    RSCI_POISONED,
    RSCI_ABANDONED, /* the job is ending: clean up, and set nothing off */
};

struct rsci_waiter;
struct rsci_waiter_type {
    void (*fire)(rsc_rt *rt, struct rsci_waiter *waiter);
    /* Under the lock of the list that it is in. NULL if it only stands for another node's. */
    void (*list)(const struct rsci_waiter *waiter, rsc_event awaited, rsc_census *census);
};

/* It is fired exactly once, with no lock held, and then belongs to its owner again. */
struct rsci_waiter {
    const struct rsci_waiter_type *type;
    enum rsci_outcome outcome;
    uint32_t generation;
    rsc_moment deferred; /* when it was left to a worker */
    struct rsci_list link;
};

/* The waiters that were too many to fire on the triggering thread. */
struct rsci_waiters {
    pthread_mutex_t lock;
    struct rsci_list deferred;
    struct rsci_work firing;
};

void rsci_waiters_init(struct rsci_waiters *waiters);
RSC_CHECKED rsc_status rsci_waiters_register(rsc_rt *rt);
void rsci_waiters_fini(struct rsci_waiters *waiters);

/* Adds to a list that is kept in order of generation. */
void rsci_waiters_add(struct rsci_list *list, struct rsci_waiter *waiter, uint32_t generation);
/* Moves the waiters for generations up to `last` over to `due`, with that outcome. */
void rsci_waiters_release(struct rsci_list *list, uint32_t last, enum rsci_outcome outcome,
                          struct rsci_list *due);
/* Lists those of a slot or barrier, whose id has no generation. */
void rsci_waiters_take_census(const struct rsci_list *list, uint64_t id, rsc_census *census);
/* Empties the list. The first few are fired at once, and the rest by a background worker. */
void rsci_waiters_fire(rsc_rt *rt, struct rsci_list *due);

#endif
