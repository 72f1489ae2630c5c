/* What an event's own node and the others share. See Note [Event slots]. */
#ifndef RUNTIME_EVENT_SLOT_H
#define RUNTIME_EVENT_SLOT_H

#include "runtime/state.h"

/* Under its shard's lock. */
struct rsci_event_past {
    uint32_t triggered; /* the latest generation that has */
    bool poisoned;      /* that one was */
    struct rsci_list waiters;
};

static inline struct rsci_event_shard *rsci_shard_of(rsc_rt *rt, rsc_event event)
{
    return &rt->events.shards[rsci_event_index(event) % RSCI_EVENT_SHARDS];
}

/* Keeps the waiter, unless it is NULL, if the generation is pending. */
enum rsci_outcome rsci_past_await_locked(const rsc_rt *rt, struct rsci_event_past *past,
                                         uint32_t generation, struct rsci_waiter *waiter);
void rsci_past_advance_locked(struct rsci_event_past *past, uint32_t generation,
                              enum rsci_outcome outcome, struct rsci_list *due);

enum rsci_outcome rsci_remote_event_await(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter);
void rsci_remote_events_abandon_locked(struct rsci_event_shard *shard, struct rsci_list *due);
void rsci_remote_events_take_census_locked(struct rsci_event_shard *shard, rsc_census *census);

#endif
