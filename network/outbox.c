/* Sending. See Note [Credits]. */
#include <stdlib.h>
#include <string.h>

#include "network/endpoint.h"

struct message {
    struct rsci_list in_outbox;
    _Atomic int holders; /* the outbox until it is acknowledged, and the lane until it has gone */
    struct rsc_send_stamp stamp;
    struct rsci_outgoing outgoing;
    struct rsci_wire_header header;
    char args[RSCI_MAX_ARGS_BYTES];
    char payload[];
};

static uint64_t wire_bytes(const struct message *message)
{
    return message->outgoing.header.size + message->outgoing.payload.size;
}

static void release(struct message *message)
{
    /* The last holder acquires what the other released. */
    if (atomic_fetch_sub_explicit(&message->holders, 1, memory_order_acq_rel) == 1)
        free(message);
}

static void on_gone(struct rsci_outgoing *outgoing)
{
    release(RSCI_CONTAINER(outgoing, struct message, outgoing));
}

static struct message *compose(const struct rsci_network *network, const struct rsci_send *send)
{
    size_t copied = send->borrow ? 0 : send->payload.size + send->more_payload.size;
    size_t args_bytes = network->kinds[send->kind].args_bytes;
    struct message *message = malloc(sizeof *message + copied);
    if (!message)
        return NULL;
    atomic_init(&message->holders, 1);
    message->header = (struct rsci_wire_header){
        .source = network->launcher.node, .kind = (uint16_t)send->kind, .timed = send->timed};
    message->outgoing = (struct rsci_outgoing){
        .header = {&message->header, sizeof message->header + args_bytes},
        .payload = send->borrow ? send->payload : (struct rsc_bytes){message->payload, copied},
        .done = on_gone,
    };
    if (args_bytes > 0)
        memcpy(message->args, send->args, args_bytes);
    if (copied > 0 && send->payload.size > 0)
        memcpy(message->payload, send->payload.data, send->payload.size);
    if (copied > send->payload.size)
        memcpy(message->payload + send->payload.size, send->more_payload.data,
               send->more_payload.size);
    rsci_time_wait(&message->header, -1);
    message->header.moment = rsci_cause_mark(rsci_network_profiler(network));
    return message;
}

static bool has_credit_locked(const struct rsci_endpoint *endpoint)
{
    return endpoint->outbox.messages_in_flight < RSCI_CREDIT_MESSAGES &&
           endpoint->outbox.bytes_in_flight < endpoint->network->options.credit_bytes;
}

/* The oldest waiting message, if there is credit for it. Transmit it after unlocking. */
static struct message *admit_locked(struct rsci_endpoint *endpoint)
{
    struct rsci_outbox *outbox = &endpoint->outbox;
    struct message *message = has_credit_locked(endpoint)
                                  ? RSCI_LIST_POP(&outbox->waiting, struct message, in_outbox)
                                  : NULL;
    if (!message)
        return NULL;
    atomic_store_explicit(&message->holders, 2, memory_order_relaxed); /* nobody else has it yet */
    rsci_list_append(&outbox->in_flight, &message->in_outbox);
    outbox->messages_in_flight++;
    outbox->bytes_in_flight += wire_bytes(message);
    rsci_time_wait(&message->header, 1);
    rsc_probe_sent(endpoint->link, &message->stamp);
    return message;
}

static void transmit(struct rsci_endpoint *endpoint, struct message *message)
{
    struct rsci_network *network = endpoint->network;
    if (endpoint->peer != network->launcher.node) {
        if (rsci_lane_send(network->data, endpoint->peer, &message->outgoing))
            rsci_pool_poke(network->pool);
        return;
    }
    struct rsci_packet *packet =
        rsci_packet_create(message->outgoing.header, message->outgoing.payload);
    if (!packet)
        rsci_network_abort(network, "out of memory for a message");
    release(message);
    rsci_inbox_accept(network, packet);
}

rsc_status rsci_network_send(struct rsci_network *network, const struct rsci_send *send)
{
    struct rsci_endpoint *endpoint = rsci_endpoint_get(network, send->node);
    struct message *message = endpoint ? compose(network, send) : NULL;
    if (!message)
        return RSC_ERR_NO_MEMORY;
    struct rsci_outbox *outbox = &endpoint->outbox;
    pthread_mutex_lock(&outbox->lock);
    message->header.sequence = rsci_counter_get(&outbox->sent);
    rsci_counter_add(&outbox->sent, 1);
    message->header.queued_ns =
        rsc_probe_queued(endpoint->link, network->kinds[send->kind].profiled_as,
                         wire_bytes(message), &message->stamp);
    outbox->backlog_bytes += wire_bytes(message);
    rsci_list_append(&outbox->waiting, &message->in_outbox);
    struct message *admitted = admit_locked(endpoint);
    pthread_mutex_unlock(&outbox->lock);
    if (admitted && admitted != message)
        rsci_message_pass(network, &admitted->header, RSC_STAGE_SEND_QUEUE, 0);
    if (admitted)
        transmit(endpoint, admitted);
    return RSC_OK;
}

static bool room_is_back_locked(const struct rsci_endpoint *endpoint)
{
    return !rsci_list_empty(&endpoint->outbox.room_waiters) &&
           endpoint->outbox.backlog_bytes <= endpoint->network->options.backlog_bytes / 2;
}

/* What acknowledgements have made possible. */
static unsigned send_waiting(struct rsci_work *work, const struct rsci_slice *slice)
{
    struct rsci_endpoint *endpoint = RSCI_CONTAINER(work, struct rsci_endpoint, outbox.sending);
    struct rsci_outbox *outbox = &endpoint->outbox;
    for (unsigned result = 0;; result = RSCI_WORK_MOVED) {
        struct rsci_room_waiter *waiter = NULL;
        pthread_mutex_lock(&outbox->lock);
        struct message *admitted = admit_locked(endpoint);
        if (room_is_back_locked(endpoint))
            waiter = RSCI_LIST_POP(&outbox->room_waiters, struct rsci_room_waiter, link);
        pthread_mutex_unlock(&outbox->lock);
        if (!admitted && !waiter)
            return result;
        if (admitted) {
            rsci_message_pass(endpoint->network, &admitted->header, RSC_STAGE_SEND_QUEUE, 0);
            transmit(endpoint, admitted);
        }
        if (waiter)
            waiter->wake(waiter);
        if (rsci_slice_expired(slice))
            return RSCI_WORK_MOVED | RSCI_WORK_AGAIN;
    }
}

void rsci_outbox_acknowledge(struct rsci_endpoint *endpoint, const int64_t *held_ns, size_t count)
{
    struct rsci_outbox *outbox = &endpoint->outbox;
    struct rsci_list handled;
    rsci_list_init(&handled);
    pthread_mutex_lock(&outbox->lock);
    for (size_t i = 0; i < count && outbox->messages_in_flight > 0; i++) {
        struct message *message = RSCI_LIST_POP(&outbox->in_flight, struct message, in_outbox);
        struct rsci_list *rest =
            --outbox->messages_in_flight ? &outbox->in_flight : &outbox->waiting;
        struct message *next = RSCI_LIST_FIRST(rest, struct message, in_outbox);
        rsc_probe_acknowledged(endpoint->link, &message->stamp, next ? &next->stamp : NULL,
                               (uint64_t)held_ns[i]);
        rsci_counter_add(&outbox->acknowledged, 1);
        outbox->bytes_in_flight -= wire_bytes(message);
        outbox->backlog_bytes -= wire_bytes(message);
        rsci_list_append(&handled, &message->in_outbox);
    }
    /* Under the lock, so that the node never looks idle in between. */
    if (!rsci_list_empty(&outbox->waiting) || room_is_back_locked(endpoint))
        rsci_work_activate(endpoint->network->pool, &outbox->sending);
    pthread_mutex_unlock(&outbox->lock);
    RSCI_LIST_EACH (message, &handled, struct message, in_outbox)
        release(message);
}

bool rsci_network_has_room(struct rsci_network *network, uint32_t node,
                           struct rsci_room_waiter *waiter)
{
    struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
    if (!endpoint)
        return true;
    pthread_mutex_lock(&endpoint->outbox.lock);
    bool has_room = endpoint->outbox.backlog_bytes <= network->options.backlog_bytes;
    if (!has_room && waiter)
        rsci_list_append(&endpoint->outbox.room_waiters, &waiter->link);
    pthread_mutex_unlock(&endpoint->outbox.lock);
    return has_room;
}

bool rsci_network_idle(struct rsci_network *network, uint64_t *activity)
{
    bool idle = true;
    for (uint32_t node = 0; node < network->launcher.nodes; node++) {
        struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
        if (!endpoint)
            continue;
        pthread_mutex_lock(&endpoint->outbox.lock);
        idle &= endpoint->outbox.backlog_bytes == 0;
        *activity += rsci_counter_get(&endpoint->outbox.sent);
        pthread_mutex_unlock(&endpoint->outbox.lock);
    }
    return idle;
}

static uint64_t unacknowledged(const struct rsci_outbox *outbox)
{
    uint64_t acknowledged = rsci_counter_get(&outbox->acknowledged);
    return rsci_excess(rsci_counter_get(&outbox->sent), acknowledged);
}

void rsci_network_tell_progress(const struct rsci_network *network, struct rsc_progress *progress)
{
    progress->messages = progress->in_flight = 0;
    for (uint32_t node = 0; node < network->launcher.nodes; node++) {
        const struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
        if (!endpoint)
            continue;
        progress->messages += (int64_t)rsci_counter_get(&endpoint->inbox.next_sequence);
        progress->in_flight += (int64_t)unacknowledged(&endpoint->outbox);
    }
}

static void list_backlog_locked(struct rsci_endpoint *endpoint, rsc_census *census)
{
    struct rsci_outbox *outbox = &endpoint->outbox;
    struct rsci_list *first = outbox->messages_in_flight ? &outbox->in_flight : &outbox->waiting;
    const struct message *oldest = RSCI_LIST_FIRST(first, struct message, in_outbox);
    if (oldest)
        rsc_census_add(
            census, &RSC_ENTRY(.type = RSC_ENTRY_MESSAGES, .peer = endpoint->peer,
                               .count = unacknowledged(outbox),
                               .kind = endpoint->network->kinds[oldest->header.kind].profiled_as));
}

void rsci_network_take_census(struct rsci_network *network, const struct rsci_census_taker *taker)
{
    for (uint32_t node = 0; node < network->launcher.nodes; node++) {
        struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
        if (!endpoint || unacknowledged(&endpoint->outbox) == 0 ||
            !rsci_census_lock(taker, &endpoint->outbox.lock, "outbox"))
            continue;
        list_backlog_locked(endpoint, taker->census);
        pthread_mutex_unlock(&endpoint->outbox.lock);
    }
}

void rsci_outbox_init(struct rsci_endpoint *endpoint)
{
    struct rsci_outbox *outbox = &endpoint->outbox;
    pthread_mutex_init(&outbox->lock, NULL);
    rsci_list_init(&outbox->in_flight);
    rsci_list_init(&outbox->waiting);
    rsci_list_init(&outbox->room_waiters);
    outbox->sending = (struct rsci_work){
        .run = send_waiting, .kind = endpoint->network->sending_kind, .numa_domain = RSCI_ANY_NUMA};
}

void rsci_outbox_fini(struct rsci_outbox *outbox)
{
    rsci_list_splice(&outbox->in_flight, &outbox->waiting);
    RSCI_LIST_EACH (message, &outbox->in_flight, struct message, in_outbox)
        release(message);
    pthread_mutex_destroy(&outbox->lock);
}
