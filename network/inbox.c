/* Handling and acknowledging. See Note [Credits]. */
#include <stdlib.h>

#include "network/endpoint.h"

static const struct rsci_wire_header *header_of(const struct rsci_packet *packet)
{
    return (const void *)packet->header;
}

static uint64_t sequence_of(const struct rsci_list *link)
{
    return header_of(RSCI_CONTAINER(link, struct rsci_packet, link))->sequence;
}

static bool is_sound(const struct rsci_network *network, const struct rsci_packet *packet)
{
    const struct rsci_wire_header *header = header_of(packet);
    return packet->header_bytes >= sizeof *header && header->source < network->launcher.nodes &&
           header->kind < network->kind_count &&
           packet->header_bytes == sizeof *header + network->kinds[header->kind].args_bytes;
}

void rsci_inbox_accept(struct rsci_network *network, struct rsci_packet *packet)
{
    if (!is_sound(network, packet))
        rsci_network_abort(network, "a malformed message arrived");
    struct rsci_endpoint *endpoint = rsci_endpoint_get(network, header_of(packet)->source);
    if (!endpoint)
        rsci_network_abort(network, "out of memory for an endpoint");

    struct rsci_inbox *inbox = &endpoint->inbox;
    uint64_t sequence = header_of(packet)->sequence;
    rsci_add_wait((void *)packet->header, (int64_t)packet->neglected_ns);
    rsci_time_wait((void *)packet->header, -1);
    rsci_message_pass(network, (void *)packet->header, RSC_STAGE_WIRE, packet->neglected_ns);
    pthread_mutex_lock(&inbox->lock);
    rsc_probe_received(endpoint->link, network->kinds[header_of(packet)->kind].profiled_as,
                       packet->header_bytes + packet->payload_bytes);
    rsci_list_insert_sorted(&inbox->packets, &packet->link, sequence_of);
    bool is_next = sequence == rsci_counter_get(&inbox->next_sequence);
    pthread_mutex_unlock(&inbox->lock);
    if (is_next)
        rsci_work_activate(network->pool, &inbox->handling);
}

static void acknowledge_locked(struct rsci_endpoint *endpoint)
{
    struct rsci_network *network = endpoint->network;
    struct rsci_inbox *inbox = &endpoint->inbox;
    int64_t *times = RSCI_BUFFER_ITEMS(&inbox->handled_at, int64_t);
    size_t count = RSCI_BUFFER_COUNT(&inbox->handled_at, int64_t);
    if (count == 0)
        return;
    int64_t now = rsci_monotonic_ns();
    for (size_t i = 0; i < count; i++)
        times[i] = now - times[i];
    if (endpoint->peer == network->launcher.node)
        rsci_outbox_acknowledge(endpoint, times, count);
    else
        rsci_letter_tell(network, endpoint->peer, RSCI_LETTER_ACKNOWLEDGE,
                         rsci_buffer_bytes(&inbox->handled_at));
    rsci_buffer_clear(&inbox->handled_at);
    inbox->handled_bytes = 0;
}

static void acknowledge_late(struct rsci_chore *chore)
{
    struct rsci_endpoint *endpoint =
        RSCI_CONTAINER(chore, struct rsci_endpoint, inbox.acknowledging);
    pthread_mutex_lock(&endpoint->inbox.lock);
    acknowledge_locked(endpoint);
    pthread_mutex_unlock(&endpoint->inbox.lock);
}

static void note_handled_locked(struct rsci_endpoint *endpoint, uint64_t bytes, int64_t now)
{
    struct rsci_network *network = endpoint->network;
    struct rsci_inbox *inbox = &endpoint->inbox;
    rsci_buffer_append(&inbox->handled_at, &now, sizeof now);
    if (inbox->handled_at.failed)
        rsci_network_abort(network, "out of memory for an acknowledgement");
    inbox->handled_bytes += bytes;
    size_t count = RSCI_BUFFER_COUNT(&inbox->handled_at, int64_t);
    if (endpoint->peer == network->launcher.node || count >= RSCI_CREDIT_MESSAGES / 4 ||
        inbox->handled_bytes >= network->options.credit_bytes / 4)
        acknowledge_locked(endpoint);
    else if (count == 1)
        rsci_chore_schedule(network, &inbox->acknowledging);
}

static bool next_is_here_locked(const struct rsci_inbox *inbox)
{
    const struct rsci_packet *first = RSCI_LIST_FIRST(&inbox->packets, struct rsci_packet, link);
    return first && header_of(first)->sequence == rsci_counter_get(&inbox->next_sequence);
}

/* Frees the packet, and returns the time at which its handler returned. */
static int64_t handle(struct rsci_endpoint *endpoint, struct rsci_packet *packet,
                      rsc_recorder *recorder, int64_t started)
{
    const struct rsci_wire_header *header = header_of(packet);
    const struct rsci_message_kind *kind = &endpoint->network->kinds[header->kind];
    struct rsci_message message = {
        header->source, header + 1, {packet->payload, packet->payload_bytes}};
    rsci_time_wait((void *)packet->header, 1);
    rsci_message_pass(endpoint->network, (void *)packet->header, RSC_STAGE_HANDLER_QUEUE, 0);
    rsci_cause_enter(header->moment, RSC_STAGE_HANDLER, kind->profiled_as, 0);
    rsc_probe_step(recorder, kind->profiled_as);
    kind->handler(kind->context, &message);
    int64_t ended = rsci_monotonic_ns();
    rsc_probe_handled(endpoint->link, recorder, kind->profiled_as,
                      packet->header_bytes + packet->payload_bytes, header->queued_ns,
                      (uint64_t)(ended - started));
    free(packet);
    return ended;
}

static unsigned handle_packets(struct rsci_work *work, const struct rsci_slice *slice)
{
    struct rsci_endpoint *endpoint = RSCI_CONTAINER(work, struct rsci_endpoint, inbox.handling);
    struct rsci_inbox *inbox = &endpoint->inbox;
    unsigned result = 0;
    int64_t now = 0;
    pthread_mutex_lock(&inbox->lock);
    while (next_is_here_locked(inbox)) {
        if (result && now >= slice->deadline_ns) {
            result |= RSCI_WORK_AGAIN;
            break;
        }
        struct rsci_packet *packet = RSCI_LIST_POP(&inbox->packets, struct rsci_packet, link);
        uint64_t bytes = packet->header_bytes + packet->payload_bytes;
        pthread_mutex_unlock(&inbox->lock);
        /* Not from the end of the handler before, when this message may not yet have been sent. */
        now = handle(endpoint, packet, slice->recorder, rsci_monotonic_ns());
        pthread_mutex_lock(&inbox->lock);
        rsci_counter_add(&inbox->next_sequence, 1);
        note_handled_locked(endpoint, bytes, now);
        result = RSCI_WORK_MOVED;
    }
    pthread_mutex_unlock(&inbox->lock);
    return result;
}

void rsci_inbox_init(struct rsci_endpoint *endpoint)
{
    struct rsci_inbox *inbox = &endpoint->inbox;
    pthread_mutex_init(&inbox->lock, NULL);
    rsci_list_init(&inbox->packets);
    rsci_list_init(&inbox->acknowledging.link);
    inbox->acknowledging.run = acknowledge_late;
    inbox->handling = (struct rsci_work){.run = handle_packets,
                                         .kind = endpoint->network->handling_kind,
                                         .numa_domain = RSCI_ANY_NUMA};
}

void rsci_inbox_fini(struct rsci_inbox *inbox)
{
    RSCI_LIST_EACH (packet, &inbox->packets, struct rsci_packet, link)
        free(packet);
    rsci_buffer_fini(&inbox->handled_at);
    pthread_mutex_destroy(&inbox->lock);
}
