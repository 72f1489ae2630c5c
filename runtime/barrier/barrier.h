/* Barriers: what every node keeps of one. The creator owns it and counts the arrivals; a node that
 * waits for it subscribes, and keeps a replica of its past. */
#ifndef RUNTIME_BARRIER_BARRIER_H
#define RUNTIME_BARRIER_BARRIER_H

#include "runtime/event/event.h"

struct rsci_barrier {
    uint64_t id;
    uint32_t reached;            /* all generations up to here are known to have triggered */
    bool ended;                  /* destroyed: it stays only to answer for its past */
    struct rsci_buffer poisoned; /* generations, as uint32_t, in order */
    uint32_t value_bytes;
    struct rsci_series *results; /* NULL without a reduction, and after the end */
    struct rsci_list waiters;
    rsc_barrier_probe *probe;

    struct rsci_barrier_owner *owner; /* on the owner, until the end */
    uint32_t subscribed;              /* elsewhere */
    struct rsci_list early_notices;   /* elsewhere: those that overtook another, in order */
};

struct rsci_barriers {
    rsci_counter alterations;
    pthread_mutex_t lock; /* of all the node's barriers */
    struct rsci_map by_id;
    uint32_t created;
    rsci_counter triggered; /* generations of its own; also read without the lock */
};

void rsci_barriers_init(struct rsci_barriers *barriers);
void rsci_barriers_abandon(rsc_rt *rt);
void rsci_barriers_take_census(rsc_rt *rt, const struct rsci_census_taker *taker);
void rsci_barriers_fini(rsc_rt *rt);

/* As rsci_event_check() and rsci_event_await(), for a generation. */
RSC_CHECKED rsc_status rsci_barrier_check(rsc_rt *rt, rsc_event event);
enum rsci_outcome rsci_barrier_await(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter);

/* ---- For the other files of this directory ---- */

/* Locks the barriers and empties `due`; and unlocks them and fires the waiters that came due. */
void rsci_barriers_enter(rsc_rt *rt, struct rsci_list *due);
void rsci_barriers_leave(rsc_rt *rt, struct rsci_list *due);

/* NULL if this node has no record of it. */
struct rsci_barrier *rsci_barrier_find_locked(rsc_rt *rt, rsc_event event);
/* Makes the record if there is none. `name` may be NULL. */
struct rsci_barrier *rsci_barrier_get_locked(rsc_rt *rt, rsc_event event, const char *name);

enum rsci_outcome rsci_barrier_outcome_locked(const struct rsci_barrier *barrier,
                                              uint32_t generation);
/* Records the next generation. `value` has value_bytes. */
void rsci_barrier_reach_locked(rsc_rt *rt, struct rsci_barrier *barrier, bool poisoned,
                               const void *value, struct rsci_list *due);
/* Frees all but its past, and poisons what waits beyond that. */
void rsci_barrier_end_locked(struct rsci_barrier *barrier, struct rsci_list *due);

#endif
