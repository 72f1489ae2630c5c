/* Realm first offers a short message on the condition that it goes at once. If UCP refuses, Realm
 * sends it again with a callback, and UCP queues it. How long that queue keeps a message is all
 * that a sender can know of congestion. */
#include "attach/ucp/sends.h"

#include <stdlib.h>
#include <string.h>

#include "attach/layer.h"
#include "attach/library.h"
#include "attach/messages/names.h"
#include "attach/messages/peers.h"
#include "attach/ucp/endpoints.h"

/* Realm's ids for UCP. A third is for its module's own replies, which reach no handler. */
enum {
    PLAIN_MESSAGE = 1,
    MESSAGE_AFTER_PUT = 2
};

/* Realm's UCPMsgHdr, which comes before the message's own header. */
struct __attribute__((packed)) wire_header {
    uint32_t checksum;
    int32_t source;
    uint16_t id;
    uint64_t for_replies_and_puts[3];
    int32_t device; /* only in a Realm that was built for CUDA */
};

struct send {
    struct rsci_list in_peer;
    struct rsci_peer *peer;
    struct rsc_send_stamp stamp;
    rsc_kind kind;
    ucp_send_nbx_callback_t callback;
    void *callback_data;
};

__typeof__(&ucp_am_send_nbx) rsci_ucp_send;

static struct {
    size_t header_bytes;
    int32_t rank;
    atomic_bool is_on; /* its release publishes the rest, and the endpoints */
} sends;

static bool is_on(void)
{
    return atomic_load_explicit(&sends.is_on, memory_order_acquire);
}

static const struct send *oldest_locked(const struct rsci_peer *peer)
{
    return RSCI_LIST_FIRST(&peer->sends, struct send, in_peer);
}

static void probe_send_locked(struct rsci_peer *peer, rsc_kind kind, uint64_t bytes,
                              struct rsc_send_stamp *stamp)
{
    rsc_probe_queued(peer->link, kind, bytes, stamp);
    rsc_probe_sent(peer->link, stamp);
}

static void probe_completion_locked(struct rsci_peer *peer, const struct rsc_send_stamp *stamp)
{
    const struct send *oldest = oldest_locked(peer);
    rsc_probe_acknowledged(peer->link, stamp, oldest ? &oldest->stamp : NULL, 0);
}

static void count_whole(struct rsci_peer *peer, rsc_kind kind, uint64_t bytes)
{
    struct rsc_send_stamp stamp;
    pthread_mutex_lock(&peer->sending);
    probe_send_locked(peer, kind, bytes, &stamp);
    probe_completion_locked(peer, &stamp);
    pthread_mutex_unlock(&peer->sending);
}

static void begin(struct send *send, uint64_t bytes)
{
    struct rsci_peer *peer = send->peer;
    pthread_mutex_lock(&peer->sending);
    probe_send_locked(peer, send->kind, bytes, &send->stamp);
    rsci_list_append(&peer->sends, &send->in_peer);
    rsci_counter_add(&peer->send_count, 1);
    pthread_mutex_unlock(&peer->sending);
}

static void end(struct send *send)
{
    struct rsci_peer *peer = send->peer;
    pthread_mutex_lock(&peer->sending);
    rsci_list_remove(&send->in_peer);
    rsci_counter_set(&peer->send_count, rsci_counter_get(&peer->send_count) - 1);
    if (is_on())
        probe_completion_locked(peer, &send->stamp);
    pthread_mutex_unlock(&peer->sending);
    free(send);
}

static void complete(void *request, ucs_status_t status, void *context)
{
    struct send *send = context;
    ucp_send_nbx_callback_t callback = send->callback;
    void *callback_data = send->callback_data;
    end(send);
    callback(request, status, callback_data);
}

/* Not if Realm's UCP may have longer parameters than the one that we were built with. */
static bool can_follow(const ucp_request_param_t *parameters)
{
    const uint32_t needed = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA;
    const uint32_t known = needed | UCP_OP_ATTR_FIELD_REQUEST | UCP_OP_ATTR_FIELD_FLAGS |
                           UCP_OP_ATTR_FIELD_DATATYPE | UCP_OP_ATTR_FIELD_MEMORY_TYPE;
    return (parameters->op_attr_mask & needed) == needed && !(parameters->op_attr_mask & ~known);
}

/* NULL unless it is one of Realm's messages, for a rank that we know. */
static struct rsci_peer *target_of(ucp_ep_h endpoint, unsigned id, const struct wire_header *header,
                                   size_t header_bytes)
{
    bool is_message = (id == PLAIN_MESSAGE || id == MESSAGE_AFTER_PUT) &&
                      header_bytes >= sends.header_bytes && header->source == sends.rank;
    return is_message ? rsci_peer(rsci_endpoint_rank(endpoint)) : NULL;
}

ucs_status_ptr_t rsci_watched_send(ucp_ep_h endpoint, unsigned id, const void *header,
                                   size_t header_bytes, const void *payload, size_t payload_bytes,
                                   const ucp_request_param_t *parameters)
{
    struct rsci_peer *peer = is_on() ? target_of(endpoint, id, header, header_bytes) : NULL;
    if (!peer)
        return rsci_ucp_send(endpoint, id, header, header_bytes, payload, payload_bytes,
                             parameters);
    rsc_kind kind = rsci_message_kind(((const struct wire_header *)header)->id);
    uint64_t bytes = header_bytes - sends.header_bytes + payload_bytes;
    struct send *send = can_follow(parameters) ? malloc(sizeof *send) : NULL;
    if (!send) {
        ucs_status_ptr_t status =
            rsci_ucp_send(endpoint, id, header, header_bytes, payload, payload_bytes, parameters);
        if (!UCS_PTR_IS_ERR(status))
            count_whole(peer, kind, bytes);
        return status;
    }

    *send = (struct send){.peer = peer,
                          .kind = kind,
                          .callback = parameters->cb.send,
                          .callback_data = parameters->user_data};
    ucp_request_param_t ours = *parameters;
    ours.cb.send = complete;
    ours.user_data = send;
    begin(send, bytes); /* first, since another thread may complete it before the call returns */
    ucs_status_ptr_t request =
        rsci_ucp_send(endpoint, id, header, header_bytes, payload, payload_bytes, &ours);
    if (!UCS_PTR_IS_PTR(request))
        end(send);
    return request;
}

void rsci_sends_start(void)
{
    bool has_cuda = rsci_realm_symbol("_ZN5Realm4Cuda10CudaModule20get_task_cuda_streamEv") != NULL;
    sends.header_bytes =
        has_cuda ? sizeof(struct wire_header) : offsetof(struct wire_header, device);
    sends.rank = (int32_t)rsci_realm_node();
    atomic_store_explicit(&sends.is_on, true, memory_order_release);
}

void rsci_sends_stop(void)
{
    atomic_store_explicit(&sends.is_on, false, memory_order_relaxed);
}

/* A message whose send has completed is next seen by its receiver, which counts it from there. */
void rsci_sends_tell_progress(struct rsc_progress *progress)
{
    rsci_progress_add(&progress->in_flight, 0);
    for (uint32_t rank = 0; rank < rsci_realm_nodes(); rank++) {
        const struct rsci_peer *peer = rsci_peer_if_met(rank);
        if (peer)
            rsci_progress_add(&progress->in_flight, (int64_t)(rsci_counter_get(&peer->send_count) +
                                                              rsci_peer_unhandled(peer)));
    }
}

/* Without the lock, only the oldest one's kind is missing. */
static void add_sends(rsc_census *census, uint32_t rank, struct rsci_peer *peer)
{
    struct rsc_entry entry = RSC_ENTRY(.type = RSC_ENTRY_MESSAGES, .peer = rank,
                                       .count = rsci_counter_get(&peer->send_count));
    if (entry.count > 0 && pthread_mutex_trylock(&peer->sending) == 0) {
        entry.kind = oldest_locked(peer) ? oldest_locked(peer)->kind : RSC_NO_KIND;
        pthread_mutex_unlock(&peer->sending);
    }
    if (entry.count > 0)
        rsc_census_add(census, &entry);
}

void rsci_sends_take_census(rsc_census *census)
{
    uint64_t unhandled = 0;
    for (uint32_t rank = 0; rank < rsci_realm_nodes(); rank++) {
        struct rsci_peer *peer = rsci_peer_if_met(rank);
        if (peer) {
            add_sends(census, rank, peer);
            unhandled += rsci_peer_unhandled(peer);
        }
    }
    if (unhandled > 0)
        rsc_census_add(census, &RSC_ENTRY(.type = RSC_ENTRY_MESSAGES, .peer = rsci_realm_node(),
                                          .count = unhandled));
}
