/* Named active messages between the nodes of a job, and the job's start and end. */
#ifndef NETWORK_NETWORK_H
#define NETWORK_NETWORK_H

#include <rscope/host.h>

#include "bgwork/census.h"
#include "bgwork/pool.h"
#include "network/launcher.h"

#define RSCI_MAX_MESSAGE_KINDS 256
#define RSCI_MAX_ARGS_BYTES 88

struct rsci_network;

struct rsci_network_options {
    uint64_t credit_bytes;  /* on their way to one peer, or waiting for its handlers */
    uint64_t backlog_bytes; /* those, and what waits here for credit, before there is no room */
    uint64_t silence_ns;    /* after which a quiet neighbour is reported */
};

/* ---- Life cycle: create, attach, (register, start the pool, work), stop, destroy ---- */

/* Collective. From here on the control lane works, and a node that dies ends the job. */
RSC_CHECKED rsc_status rsci_network_create(const struct rsci_network_options *options,
                                           struct rsci_network **network);
const struct rsci_launcher *rsci_network_launcher(const struct rsci_network *network);
/* Messages need these two, and may be sent once every node has attached. */
RSC_CHECKED rsc_status rsci_network_attach(struct rsci_network *network, struct rsci_pool *pool,
                                           rsc_profiler *profiler);
/* For the pool. NULL if this is the only node. */
struct rsci_poller *rsci_network_poller(struct rsci_network *network);
/* After this, nothing calls the profiler or the pool any more. */
void rsci_network_stop(struct rsci_network *network);
/* Collective. */
RSC_CHECKED rsc_status rsci_network_destroy(struct rsci_network *network);

/* Says why, and ends this node and with it the job. */
_Noreturn void rsci_network_abort(struct rsci_network *network, const char *reason);

#define RSCI_SUMMED_VALUES 2
/* Collective, on one thread: replaces each value with its sum over all nodes. */
void rsci_network_sum(struct rsci_network *network, uint64_t values[RSCI_SUMMED_VALUES]);

/* Whether all that this node sent has been handled. Adds the number sent to *activity. */
bool rsci_network_idle(struct rsci_network *network, uint64_t *activity);

/* For the profiler's monitor: the messages handled, and those in flight. */
void rsci_network_tell_progress(const struct rsci_network *network, struct rsc_progress *progress);
void rsci_network_take_census(struct rsci_network *network, const struct rsci_census_taker *taker);

/* A running total of the time for which no worker here was free to move messages along. */
uint64_t rsci_network_neglected_ns(const struct rsci_network *network);

/* Sends to the other node's profiler, on the control lane. */
RSC_CHECKED rsc_status rsci_network_send_to_profiler(struct rsci_network *network, uint32_t node,
                                                     struct rsc_bytes message);

/* ---- Messages ---- */

struct rsci_message {
    uint32_t source;
    const void *args;         /* of the registered size, aligned for uint64_t */
    struct rsc_bytes payload; /* aligned for any type */
};

/* Runs on a worker. One node's messages are handled one at a time, in the order sent. */
typedef void (*rsci_handler)(void *context, const struct rsci_message *message);

/* Kinds are numbered from 0 in the order registered, which must be the same on every node. */
RSC_CHECKED rsc_status rsci_network_register(struct rsci_network *network, const char *name,
                                             size_t args_bytes, rsci_handler handler, void *context,
                                             uint32_t *kind);
rsc_kind rsci_network_profiled_as(const struct rsci_network *network, uint32_t kind);

struct rsci_send {
    uint32_t node; /* may be this one */
    uint32_t kind;
    const void *args;
    struct rsc_bytes payload;
    struct rsc_bytes more_payload; /* follows it */
    bool borrow;                   /* no copy is made: `payload` must last until it is handled */
    /* Its arguments start with an int64_t, to which the nanoseconds that it waits are added: for
     * credit here, and for a worker to take it in and to handle it there. */
    bool timed;
};

/* Never blocks and calls no handler. It fails only for lack of memory. */
RSC_CHECKED rsc_status rsci_network_send(struct rsci_network *network,
                                         const struct rsci_send *send);

struct rsci_room_waiter {
    struct rsci_list link;
    void (*wake)(struct rsci_room_waiter *waiter); /* on a worker */
};

/* Whether the backlog towards a node is within bounds. If not, `waiter` (which may be NULL) is
 * woken once it has halved. */
bool rsci_network_has_room(struct rsci_network *network, uint32_t node,
                           struct rsci_room_waiter *waiter);

#endif
