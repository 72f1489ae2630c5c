#include "network/lane.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucp/api/ucp.h>

#include "base/status.h"

enum {
    MESSAGE_ID = 0,
    MOST_ROUNDS_IN_A_POLL = 16
};

struct rsci_lane {
    const struct rsci_launcher *launcher;
    enum rsci_lane_purpose purpose;
    ucp_context_h context;
    int fd;
    const rsci_counter *neglected_ns; /* may be NULL */
    _Atomic bool failed;              /* releases `failure`, which is written once */
    struct rsci_lane_failure failure;

    pthread_mutex_t lock; /* UCX's callbacks run inside our calls, and so under it too */
    ucp_worker_h worker;
    ucp_ep_h *endpoints; /* by node */
    struct rsci_list arrived;
    uint64_t requests; /* that UCX has yet to complete */
    uint64_t neglected_when_drained_ns;
};

static const char *address_key(const struct rsci_lane *lane)
{
    return lane->purpose == RSCI_LANE_DATA ? "rscope.data" : "rscope.control";
}

static void fail_locked(struct rsci_lane *lane, uint32_t node, const char *reason)
{
    if (rsci_lane_failure(lane))
        return;
    lane->failure = (struct rsci_lane_failure){node, reason};
    atomic_store_explicit(&lane->failed, true, memory_order_release);
}

const struct rsci_lane_failure *rsci_lane_failure(const struct rsci_lane *lane)
{
    return atomic_load_explicit(&lane->failed, memory_order_acquire) ? &lane->failure : NULL;
}

/* ---- Receiving ---- */

struct rsci_packet *rsci_packet_create(struct rsc_bytes header, struct rsc_bytes payload)
{
    struct rsci_packet *packet = malloc(sizeof *packet + payload.size);
    if (!packet)
        return NULL;
    packet->neglected_ns = 0;
    packet->header_bytes = header.size;
    packet->payload_bytes = payload.size;
    memcpy(packet->header, header.data, header.size);
    if (payload.data)
        memcpy(packet->payload, payload.data, payload.size);
    return packet;
}

void rsci_lane_count_neglect(struct rsci_lane *lane, const rsci_counter *neglected_ns)
{
    lane->neglected_ns = neglected_ns;
}

static uint64_t neglected_ns(const struct rsci_lane *lane)
{
    return lane->neglected_ns ? rsci_counter_get(lane->neglected_ns) : 0;
}

static void landed(struct rsci_lane *lane, struct rsci_packet *packet, ucs_status_t status)
{
    if (status == UCS_OK) {
        packet->neglected_ns += neglected_ns(lane);
        rsci_list_append(&lane->arrived, &packet->link);
        return;
    }
    uint32_t source;
    memcpy(&source, packet->header, sizeof source);
    fail_locked(lane, source, ucs_status_string(status));
    free(packet);
}

static void on_fetched(void *request, ucs_status_t status, size_t length, void *packet)
{
    (void)length;
    struct rsci_lane *lane = ((struct rsci_packet *)packet)->lane;
    lane->requests--;
    landed(lane, packet, status);
    ucp_request_free(request);
}

static ucs_status_t on_message(void *argument, const void *header, size_t header_bytes, void *data,
                               size_t bytes, const ucp_am_recv_param_t *attributes)
{
    struct rsci_lane *lane = argument;
    if (header_bytes < sizeof(uint32_t) || header_bytes > RSCI_LANE_HEADER_BYTES)
        return UCS_OK;
    bool is_rendezvous = attributes->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV;
    struct rsci_packet *packet =
        rsci_packet_create((struct rsc_bytes){header, header_bytes},
                           (struct rsc_bytes){is_rendezvous ? NULL : data, bytes});
    if (!packet) {
        fail_locked(lane, lane->launcher->node, "out of memory for a message");
        return UCS_OK;
    }
    packet->lane = lane;
    packet->neglected_ns -= lane->neglected_when_drained_ns; /* until it has landed */
    if (!is_rendezvous) {
        landed(lane, packet, UCS_OK);
        return UCS_OK;
    }
    ucp_request_param_t parameters = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FLAG_NO_IMM_CMPL,
        .cb.recv_am = on_fetched,
        .user_data = packet,
    };
    lane->requests++;
    void *request = ucp_am_recv_data_nbx(lane->worker, data, packet->payload, bytes, &parameters);
    if (!UCS_PTR_IS_PTR(request)) {
        lane->requests--;
        landed(lane, packet, UCS_PTR_STATUS(request));
    }
    return UCS_INPROGRESS;
}

bool rsci_lane_poll(struct rsci_lane *lane, struct rsci_list *arrived)
{
    if (pthread_mutex_trylock(&lane->lock) != 0)
        return false;
    int rounds = 0;
    while (rounds < MOST_ROUNDS_IN_A_POLL && ucp_worker_progress(lane->worker) > 0)
        rounds++;
    if (rounds < MOST_ROUNDS_IN_A_POLL)
        lane->neglected_when_drained_ns = neglected_ns(lane);
    bool moved = rounds > 0 || !rsci_list_empty(&lane->arrived);
    rsci_list_splice(arrived, &lane->arrived);
    pthread_mutex_unlock(&lane->lock);
    return moved;
}

bool rsci_lane_arm(struct rsci_lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    bool armed = ucp_worker_progress(lane->worker) == 0 && rsci_list_empty(&lane->arrived) &&
                 ucp_worker_arm(lane->worker) == UCS_OK;
    pthread_mutex_unlock(&lane->lock);
    return armed;
}

int rsci_lane_fd(const struct rsci_lane *lane)
{
    return lane->fd;
}

/* ---- Sending ---- */

static void on_peer_error(void *argument, ucp_ep_h endpoint, ucs_status_t status)
{
    struct rsci_lane *lane = argument;
    for (uint32_t node = 0; node < lane->launcher->nodes; node++) {
        if (lane->endpoints[node] == endpoint)
            fail_locked(lane, node, ucs_status_string(status));
    }
}

static ucs_status_t connect_locked(struct rsci_lane *lane, uint32_t node)
{
    struct rsci_buffer address = {0};
    ucs_status_t status = UCS_ERR_UNREACHABLE;
    if (rsci_launcher_lookup(lane->launcher, node, address_key(lane), &address) == RSC_OK) {
        /* Detecting failures rules out transports, shared memory among them. So only the control
         * lane asks for it, and only where the peer's process cannot be watched instead. */
        struct rsci_process peer;
        bool detects = lane->purpose == RSCI_LANE_CONTROL &&
                       !rsci_launcher_is_near(lane->launcher, node, &peer);
        ucp_ep_params_t parameters = {
            .field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | UCP_EP_PARAM_FIELD_ERR_HANDLER |
                          UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE,
            .address = (const ucp_address_t *)address.data,
            .err_mode = detects ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE,
            .err_handler = {on_peer_error, lane},
        };
        status = ucp_ep_create(lane->worker, &parameters, &lane->endpoints[node]);
    }
    rsci_buffer_fini(&address);
    return status;
}

static void sent(struct rsci_lane *lane, struct rsci_outgoing *outgoing, ucs_status_t status)
{
    if (status != UCS_OK)
        fail_locked(lane, outgoing->node, ucs_status_string(status));
    outgoing->done(outgoing);
}

static void on_sent(void *request, ucs_status_t status, void *outgoing)
{
    struct rsci_lane *lane = ((struct rsci_outgoing *)outgoing)->lane;
    lane->requests--;
    sent(lane, outgoing, status);
    ucp_request_free(request);
}

bool rsci_lane_send(struct rsci_lane *lane, uint32_t node, struct rsci_outgoing *outgoing)
{
    ucp_request_param_t parameters = {
        .op_attr_mask =
            UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS,
        .flags = lane->purpose == RSCI_LANE_CONTROL ? UCP_AM_SEND_FLAG_EAGER : 0,
        .cb.send = on_sent,
        .user_data = outgoing,
    };
    outgoing->lane = lane;
    outgoing->node = node;
    pthread_mutex_lock(&lane->lock);
    bool is_first = !lane->endpoints[node];
    ucs_status_t status = is_first ? connect_locked(lane, node) : UCS_OK;
    if (status == UCS_OK) {
        void *request = ucp_am_send_nbx(lane->endpoints[node], MESSAGE_ID, outgoing->header.data,
                                        outgoing->header.size, outgoing->payload.data,
                                        outgoing->payload.size, &parameters);
        status = UCS_PTR_IS_PTR(request) ? UCS_INPROGRESS : UCS_PTR_STATUS(request);
    }
    if (status == UCS_INPROGRESS)
        lane->requests++;
    else
        sent(lane, outgoing, status);
    pthread_mutex_unlock(&lane->lock);
    return is_first || status != UCS_OK;
}

/* ---- Life cycle ---- */

static rsc_status check(ucs_status_t status, const char *doing)
{
    if (status == UCS_OK)
        return RSC_OK;
    return RSCI_FAIL(RSC_ERR_NETWORK, "UCX cannot %s: %s", doing, ucs_status_string(status));
}

static rsc_status open_context(struct rsci_lane *lane)
{
    ucp_config_t *config;
    RSCI_TRY(check(ucp_config_read(NULL, NULL, &config), "read its settings"));
    /* By default, some transports take 20 s to notice a dead peer. */
    if (lane->purpose == RSCI_LANE_CONTROL && !getenv("UCX_KEEPALIVE_INTERVAL"))
        ucp_config_modify(config, "KEEPALIVE_INTERVAL", "1s");
    ucp_params_t parameters = {
        .field_mask = UCP_PARAM_FIELD_FEATURES | UCP_PARAM_FIELD_ESTIMATED_NUM_EPS,
        .features = UCP_FEATURE_AM | UCP_FEATURE_WAKEUP,
        .estimated_num_eps = lane->launcher->nodes,
    };
    ucs_status_t status = ucp_init(&parameters, config, &lane->context);
    ucp_config_release(config);
    return check(status, "start (see UCX_TLS and UCX_NET_DEVICES)");
}

static rsc_status open_worker(struct rsci_lane *lane)
{
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                      .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    RSCI_TRY(check(ucp_worker_create(lane->context, &parameters, &lane->worker), "make a worker"));
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB |
                      UCP_AM_HANDLER_PARAM_FIELD_ARG | UCP_AM_HANDLER_PARAM_FIELD_FLAGS,
        .id = MESSAGE_ID,
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = on_message,
        .arg = lane,
    };
    RSCI_TRY(check(ucp_worker_set_am_recv_handler(lane->worker, &handler), "set a handler"));
    RSCI_TRY(check(ucp_worker_get_efd(lane->worker, &lane->fd), "sleep on these transports"));

    ucp_address_t *address;
    size_t bytes;
    RSCI_TRY(check(ucp_worker_get_address(lane->worker, &address, &bytes), "give its address"));
    rsc_status status =
        rsci_launcher_publish(address_key(lane), (struct rsc_bytes){address, bytes});
    ucp_worker_release_address(lane->worker, address);
    return status;
}

void rsci_lane_name_transport(char name[RSC_NAME_BYTES])
{
    snprintf(name, RSC_NAME_BYTES, "UCX %s", ucp_get_version_string());
}

rsc_status rsci_lane_create(const struct rsci_launcher *launcher, enum rsci_lane_purpose purpose,
                            struct rsci_lane **lane)
{
    struct rsci_lane *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->launcher = launcher;
    made->purpose = purpose;
    pthread_mutex_init(&made->lock, NULL);
    rsci_list_init(&made->arrived);
    made->endpoints = calloc(launcher->nodes, sizeof(ucp_ep_h));
    rsc_status status = made->endpoints ? open_context(made) : RSC_ERR_NO_MEMORY;
    if (status == RSC_OK)
        status = open_worker(made);
    if (status == RSC_OK)
        *lane = made;
    else
        rsci_lane_destroy(made);
    return status;
}

static void on_closed(void *request, ucs_status_t status, void *lane)
{
    (void)status;
    ((struct rsci_lane *)lane)->requests--;
    ucp_request_free(request);
}

void rsci_lane_disconnect(struct rsci_lane *lane)
{
    ucp_request_param_t parameters = {
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
        .cb.send = on_closed,
        .user_data = lane,
    };
    pthread_mutex_lock(&lane->lock);
    for (uint32_t node = 0; node < lane->launcher->nodes; node++) {
        if (!lane->endpoints[node])
            continue;
        void *request = ucp_ep_close_nbx(lane->endpoints[node], &parameters);
        lane->requests += UCS_PTR_IS_PTR(request);
        lane->endpoints[node] = NULL;
    }
    pthread_mutex_unlock(&lane->lock);
}

bool rsci_lane_quiet(struct rsci_lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    bool quiet = lane->requests == 0;
    pthread_mutex_unlock(&lane->lock);
    return quiet;
}

void rsci_lane_destroy(struct rsci_lane *lane)
{
    if (!lane)
        return;
    if (lane->worker)
        ucp_worker_destroy(lane->worker);
    if (lane->context)
        ucp_cleanup(lane->context);
    RSCI_LIST_EACH (packet, &lane->arrived, struct rsci_packet, link)
        free(packet);
    pthread_mutex_destroy(&lane->lock);
    free(lane->endpoints);
    free(lane);
}
