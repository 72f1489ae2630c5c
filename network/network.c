#include "network/network.h"

#include <stdlib.h>

#include "base/status.h"
#include "network/endpoint.h"

#define CLOSING_PAUSE_NS (200 * RSCI_US)
/* While the job closes, a peer that has gone may merely be ahead of this node. */
#define CLOSING_PATIENCE_NS (10 * RSCI_SECOND)

static void release(struct rsci_network *network)
{
    rsci_lane_destroy(network->data);
    rsci_control_thread_fini(&network->control);
    for (uint32_t node = 0; network->endpoints && node < network->launcher.nodes; node++)
        rsci_endpoint_destroy(rsci_endpoint_find(network, node));
    free((void *)network->endpoints);
    rsci_collective_fini(&network->collective);
    pthread_mutex_destroy(&network->endpoints_lock);
    free(network);
}

static void rest(void *context)
{
    (void)context;
    rsci_pause(CLOSING_PAUSE_NS);
}

static rsc_status join(struct rsci_network *network)
{
    struct rsci_launcher *launcher = &network->launcher;
    RSCI_TRY(rsci_launcher_join(launcher));
    network->endpoints = calloc(launcher->nodes, sizeof *network->endpoints);
    if (!network->endpoints)
        return RSC_ERR_NO_MEMORY;
    if (launcher->nodes == 1)
        return RSC_OK;
    RSCI_TRY(rsci_lane_create(launcher, RSCI_LANE_DATA, &network->data));
    RSCI_TRY(rsci_lane_create(launcher, RSCI_LANE_CONTROL, &network->control.lane));
    RSCI_TRY(rsci_launcher_fence(launcher, rest, NULL));
    rsci_liveness_init(network);
    return rsci_control_thread_start(network);
}

rsc_status rsci_network_create(const struct rsci_network_options *options,
                               struct rsci_network **network)
{
    struct rsci_network *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->options = *options;
    pthread_mutex_init(&made->endpoints_lock, NULL);
    rsci_control_thread_init(&made->control);
    rsci_collective_init(&made->collective);
    rsc_status status = join(made);
    /* After a failure PMIx is not left in good order, so that the launcher ends the other nodes. */
    if (status == RSC_OK)
        *network = made;
    else
        release(made);
    return status;
}

const struct rsci_launcher *rsci_network_launcher(const struct rsci_network *network)
{
    return &network->launcher;
}

static bool poll_data(struct rsci_poller *poller)
{
    struct rsci_network *network = RSCI_CONTAINER(poller, struct rsci_network, poller);
    struct rsci_list arrived;
    rsci_list_init(&arrived);
    bool moved = rsci_lane_poll(network->data, &arrived);
    for (struct rsci_packet *packet; (packet = RSCI_LIST_POP(&arrived, struct rsci_packet, link));)
        rsci_inbox_accept(network, packet);
    return moved;
}

static bool arm_data(struct rsci_poller *poller)
{
    return rsci_lane_arm(RSCI_CONTAINER(poller, struct rsci_network, poller)->data);
}

rsc_status rsci_network_attach(struct rsci_network *network, struct rsci_pool *pool,
                               rsc_profiler *profiler)
{
    network->pool = pool;
    network->poller.poll = poll_data;
    network->poller.arm = arm_data;
    network->poller.fd = network->data ? rsci_lane_fd(network->data) : -1;
    if (network->data)
        rsci_lane_count_neglect(network->data, &network->poller.neglected_ns);
    RSCI_TRY(rsc_kind_register(profiler, RSC_KIND_WORK, "network progress", RSC_NO_KIND,
                               &network->poller.kind));
    RSCI_TRY(rsc_kind_register(profiler, RSC_KIND_WORK, "message handlers", RSC_NO_KIND,
                               &network->handling_kind));
    RSCI_TRY(rsc_kind_register(profiler, RSC_KIND_WORK, "queued sends", RSC_NO_KIND,
                               &network->sending_kind));
    atomic_store_explicit(&network->profiler, profiler, memory_order_release);
    return RSC_OK;
}

struct rsci_poller *rsci_network_poller(struct rsci_network *network)
{
    return network->data ? &network->poller : NULL;
}

uint64_t rsci_network_neglected_ns(const struct rsci_network *network)
{
    return rsci_counter_get(&network->poller.neglected_ns);
}

rsc_status rsci_network_register(struct rsci_network *network, const char *name, size_t args_bytes,
                                 rsci_handler handler, void *context, uint32_t *kind)
{
    if (network->kind_count == RSCI_MAX_MESSAGE_KINDS)
        return RSCI_FAIL(RSC_ERR_LIMIT, "no room for the message '%s': there may be %d kinds", name,
                         RSCI_MAX_MESSAGE_KINDS);
    struct rsci_message_kind added = {handler, context, args_bytes, RSC_NO_KIND};
    RSCI_TRY(rsc_kind_register(rsci_network_profiler(network), RSC_KIND_MESSAGE, name,
                               network->handling_kind, &added.profiled_as));
    network->kinds[network->kind_count] = added;
    *kind = network->kind_count++;
    return RSC_OK;
}

void rsci_network_stop(struct rsci_network *network)
{
    rsci_control_thread_stop(&network->control);
}

struct closing {
    struct rsci_network *network;
    int64_t last_well_ns;
};

static void keep_lanes_moving(void *context)
{
    struct closing *closing = context;
    struct rsci_network *network = closing->network;
    struct rsci_list late;
    rsci_list_init(&late);
    bool moved = rsci_lane_poll(network->data, &late);
    moved |= rsci_lane_poll(network->control.lane, &late);
    RSCI_LIST_EACH (packet, &late, struct rsci_packet, link)
        free(packet);
    int64_t now = rsci_monotonic_ns();
    if (rsci_liveness_all_is_well(network))
        closing->last_well_ns = now;
    else if (now - closing->last_well_ns > CLOSING_PATIENCE_NS)
        rsci_liveness_check(network);
    if (!moved)
        rsci_pause(CLOSING_PAUSE_NS);
}

/* Closing a connection needs its peer to be polling, hence the fence on either side. */
static rsc_status close_lanes(struct rsci_network *network)
{
    struct closing closing = {network, rsci_monotonic_ns()};
    RSCI_TRY(rsci_launcher_fence(&network->launcher, keep_lanes_moving, &closing));
    rsci_lane_disconnect(network->data);
    rsci_lane_disconnect(network->control.lane);
    while (!rsci_lane_quiet(network->data) || !rsci_lane_quiet(network->control.lane))
        keep_lanes_moving(&closing);
    return rsci_launcher_fence(&network->launcher, keep_lanes_moving, &closing);
}

rsc_status rsci_network_destroy(struct rsci_network *network)
{
    rsci_network_stop(network);
    /* It is gone by now, as are the threads that read this; but a death may yet be noticed. */
    atomic_store_explicit(&network->profiler, NULL, memory_order_relaxed);
    rsc_status status = network->data ? close_lanes(network) : RSC_OK;
    rsci_launcher_leave(&network->launcher);
    release(network);
    return status;
}

rsc_kind rsci_network_profiled_as(const struct rsci_network *network, uint32_t kind)
{
    return network->kinds[kind].profiled_as;
}
