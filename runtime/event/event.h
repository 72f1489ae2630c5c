/* Events.
 *
 * Note [Event slots]
 * An event is one generation of a slot on the node that made it. A slot is used again once its
 * event has triggered, so memory follows the number of pending events. A poisoned event retires its
 * slot. Hence all generations but the latest are clean, and a handle stays valid for ever: one
 * number and one flag answer for a slot's whole past, on its own node and in another node's copy of
 * it. */
#ifndef RUNTIME_EVENT_EVENT_H
#define RUNTIME_EVENT_EVENT_H

#include "base/counter.h"
#include "base/map.h"
#include "base/series.h"
#include "network/network.h"
#include "runtime/event/waiter.h"

#define RSCI_EVENT_SHARDS 16

enum rsci_event_role {
    RSCI_INTERNAL_EVENT,
    RSCI_USER_EVENT, /* that nobody has triggered yet */
    RSCI_FINISH_EVENT,
    RSCI_ROOM_EVENT, /* there is room for messages to a node again */
};

/* Each thread makes its events in one shard, so that threads seldom meet on a lock. */
struct rsci_event_shard {
    pthread_mutex_t lock;
    struct rsci_series slots;
    uint32_t slot_count;
    struct rsci_event_slot *first_free;
    struct rsci_map copies; /* of other nodes' slots, by their id */
};

struct rsci_events {
    struct rsci_event_shard shards[RSCI_EVENT_SHARDS];
    rsci_counter threads_seen;
};

/* The arguments of every message that is about one event. */
struct rsci_event_news {
    rsc_event event;
    uint64_t outcome;
};

/* Where the operation of a finish event is. */
struct rsci_op_whereabouts {
    uint32_t node;
    struct rsci_op *op; /* if the node is this one */
};

/* Who made a user event. */
struct rsci_event_origin {
    const void *place;
    rsc_event task; /* none for one of the program's threads */
    rsc_kind kind;
};

void rsci_events_init(struct rsci_events *events);
void rsci_events_fini(struct rsci_events *events);

RSC_CHECKED rsc_status rsci_event_create(rsc_rt *rt, rsc_event *event);
RSC_CHECKED rsc_status rsci_event_create_user(rsc_rt *rt, struct rsci_event_origin origin,
                                              rsc_event *event);
RSC_CHECKED rsc_status rsci_event_create_room(rsc_rt *rt, uint32_t peer, rsc_event *event);
/* Writes *event before the operation can be found. */
RSC_CHECKED rsc_status rsci_event_create_finish(rsc_rt *rt, struct rsci_op_whereabouts whereabouts,
                                                rsc_event *event);
/* For a pending event of this node. An abandoned one only forgets its operation. */
void rsci_event_trigger(rsc_rt *rt, rsc_event event, enum rsci_outcome outcome);

/* Refuses what this node can tell is no event or barrier generation. RSC_NO_EVENT passes. */
RSC_CHECKED rsc_status rsci_event_check(rsc_rt *rt, rsc_event event);

/* What this node knows of a checked event. If it is pending, the node sets about finding out, and
 * `waiter`, which may be NULL, is kept for firing. */
enum rsci_outcome rsci_event_await(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter);
/* The same, but fires the waiter at once if the outcome is known. */
void rsci_event_then(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter);
/* As rsc_rt_wait(), for a call that the program made at `place`. */
RSC_CHECKED rsc_status rsci_event_wait(rsc_rt *rt, rsc_event event, const void *place);
/* RSC_OK, RSC_ERR_POISONED, RSC_ERR_NOT_YET or RSC_ERR_SHUTDOWN. */
rsc_status rsci_outcome_status(enum rsci_outcome outcome);

/* For checked events of this node. The first takes the one right to trigger a user event. The
 * second fails with RSC_ERR_STATE for an event that has triggered and RSC_ERR_HANDLE for one that
 * is no operation's, silently, and otherwise takes a reference to any operation that it gives. */
RSC_CHECKED rsc_status rsci_event_claim(rsc_rt *rt, rsc_event user_event);
RSC_CHECKED rsc_status rsci_event_find_op(rsc_rt *rt, rsc_event finish,
                                          struct rsci_op_whereabouts *whereabouts);

/* Fires every waiter as abandoned. The runtime must be in that phase, so that no more are kept. */
void rsci_events_abandon(rsc_rt *rt);

void rsci_events_take_census(rsc_rt *rt, const struct rsci_census_taker *taker);

void rsci_event_on_subscribe(void *context, const struct rsci_message *message);
void rsci_event_on_update(void *context, const struct rsci_message *message);

#endif
