/* The exchange with one peer: an outbox that credits bound, and an inbox that keeps the order.
 *
 * Note [Credits]
 * A message is in flight from when it is given to UCX until the peer acknowledges that its handler
 * has returned. Only so many messages and bytes may be in flight, which bounds both UCX's queue and
 * the peer's inbox; the rest wait in the outbox. The peer acknowledges at once when a quarter of
 * either allowance is due, and otherwise at the control thread's next round. Acknowledgements
 * travel on the control lane, so a jam in one direction never looks like a jam in the other. Each
 * says how long ago every handler returned, so their batching does not add to a message's age. */
#ifndef NETWORK_ENDPOINT_H
#define NETWORK_ENDPOINT_H

#include <string.h>

#include "network/state.h"

#define RSCI_CREDIT_MESSAGES 1024

struct rsci_wire_header {
    uint32_t source;
    uint16_t kind;
    uint16_t timed;
    uint64_t sequence;
    int64_t queued_ns;
    rsc_moment moment; /* the latest on its way; see Note [Last causes] */
};
_Static_assert(sizeof(struct rsci_wire_header) + RSCI_MAX_ARGS_BYTES <= RSCI_LANE_HEADER_BYTES,
               "the arguments travel in the header");

/* See rsci_send.timed. */
static inline void rsci_add_wait(struct rsci_wire_header *header, int64_t ns)
{
    if (RSCI_LIKELY(!header->timed))
        return;
    int64_t waited_ns;
    char *args = (char *)header + sizeof *header;
    memcpy(&waited_ns, args, sizeof waited_ns);
    waited_ns += ns;
    memcpy(args, &waited_ns, sizeof waited_ns);
}

/* Call with -1 when a message starts to wait, and with 1 when it stops. */
static inline void rsci_time_wait(struct rsci_wire_header *header, int sign)
{
    if (RSCI_UNLIKELY(header->timed))
        rsci_add_wait(header, sign * rsci_monotonic_ns());
}

/* The message has come through that stage. See struct rsc_stretch. */
static inline void rsci_message_pass(const struct rsci_network *network,
                                     struct rsci_wire_header *header, enum rsc_stage stage,
                                     uint64_t unpolled_ns)
{
    if (RSCI_LIKELY(!header->moment))
        return;
    header->moment =
        rsci_cause_pass(rsci_network_profiler(network),
                        (struct rsc_stretch){.since = header->moment,
                                             .unpolled_ns = unpolled_ns,
                                             .stage = stage,
                                             .kind = network->kinds[header->kind].profiled_as,
                                             .source = header->source});
}

struct rsci_outbox {
    pthread_mutex_t lock;
    struct rsci_list in_flight; /* both oldest first */
    struct rsci_list waiting;
    rsci_counter sent; /* these two are also read without the lock */
    rsci_counter acknowledged;
    uint64_t messages_in_flight;
    uint64_t bytes_in_flight;
    uint64_t backlog_bytes; /* of both lists */
    struct rsci_list room_waiters;
    struct rsci_work sending;
};

struct rsci_inbox {
    pthread_mutex_t lock;
    struct rsci_list packets;      /* by sequence */
    rsci_counter next_sequence;    /* also read without the lock */
    struct rsci_buffer handled_at; /* int64_t, for each that has yet to be acknowledged */
    uint64_t handled_bytes;
    struct rsci_work handling;
    struct rsci_chore acknowledging;
};

struct rsci_endpoint {
    struct rsci_network *network;
    uint32_t peer;
    bool is_near;
    struct rsci_process process; /* if it is near */
    rsc_link *link;
    struct rsci_outbox outbox;
    struct rsci_inbox inbox;
};

/* NULL if there has been no exchange with that node. */
static inline struct rsci_endpoint *rsci_endpoint_find(const struct rsci_network *network,
                                                       uint32_t node)
{
    return atomic_load_explicit(&network->endpoints[node], memory_order_acquire);
}

/* Makes it on first use. NULL if memory ran out. */
struct rsci_endpoint *rsci_endpoint_get(struct rsci_network *network, uint32_t node);
void rsci_endpoint_destroy(struct rsci_endpoint *endpoint);

void rsci_outbox_init(struct rsci_endpoint *endpoint);
void rsci_outbox_fini(struct rsci_outbox *outbox);
/* The oldest `count` messages were handled, each that many nanoseconds ago. */
void rsci_outbox_acknowledge(struct rsci_endpoint *endpoint, const int64_t *held_ns, size_t count);

void rsci_inbox_init(struct rsci_endpoint *endpoint);
void rsci_inbox_fini(struct rsci_inbox *inbox);
/* Takes over a packet of the data lane. */
void rsci_inbox_accept(struct rsci_network *network, struct rsci_packet *packet);

#endif
