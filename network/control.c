#include "network/control.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "network/endpoint.h"

#define ROUND_PERIOD_NS (4 * RSCI_MS)
#define SHORTEST_NAP_NS (50 * RSCI_US)
#define LONGEST_NAP_NS (10 * RSCI_MS)

struct header {
    uint32_t source;
    uint32_t kind;
};

struct letter {
    struct rsci_outgoing outgoing;
    struct header header;
    char payload[];
};

static void free_letter(struct rsci_outgoing *outgoing)
{
    free(RSCI_CONTAINER(outgoing, struct letter, outgoing));
}

rsc_status rsci_letter_send(struct rsci_network *network, uint32_t node, enum rsci_letter_kind kind,
                            struct rsc_bytes payload)
{
    struct letter *letter = malloc(sizeof *letter + payload.size);
    if (!letter)
        return RSC_ERR_NO_MEMORY;
    letter->header = (struct header){network->launcher.node, kind};
    letter->outgoing = (struct rsci_outgoing){.header = RSC_BYTES(letter->header),
                                              .payload = {letter->payload, payload.size},
                                              .done = free_letter};
    if (payload.size > 0)
        memcpy(letter->payload, payload.data, payload.size);
    if (rsci_lane_send(network->control.lane, node, &letter->outgoing))
        rsci_doorbell_ring(&network->control.doorbell);
    return RSC_OK;
}

void rsci_letter_tell(struct rsci_network *network, uint32_t node, enum rsci_letter_kind kind,
                      struct rsc_bytes payload)
{
    if (rsci_letter_send(network, node, kind, payload) != RSC_OK)
        rsci_network_abort(network, "out of memory for a control message");
}

rsc_status rsci_network_send_to_profiler(struct rsci_network *network, uint32_t node,
                                         struct rsc_bytes message)
{
    return rsci_letter_send(network, node, RSCI_LETTER_PROFILER, message);
}

static void dispatch(struct rsci_network *network, struct header header, struct rsc_bytes payload)
{
    struct rsci_endpoint *endpoint = rsci_endpoint_find(network, header.source);
    rsc_profiler *profiler = rsci_network_profiler(network);
    rsci_liveness_heard(network, header.source);
    if (header.kind == RSCI_LETTER_ACKNOWLEDGE && endpoint)
        rsci_outbox_acknowledge(endpoint, payload.data, payload.size / sizeof(int64_t));
    else if (header.kind == RSCI_LETTER_PROFILER && profiler)
        rsc_profiler_receive(profiler, header.source, payload);
    else if (header.kind == RSCI_LETTER_SUM)
        rsci_collective_receive(&network->collective, payload);
    else if (header.kind == RSCI_LETTER_JOB_OVER)
        rsci_liveness_end_job(network);
}

static bool receive(struct rsci_network *network)
{
    struct rsci_list arrived;
    rsci_list_init(&arrived);
    bool moved = rsci_lane_poll(network->control.lane, &arrived);
    RSCI_LIST_EACH (packet, &arrived, struct rsci_packet, link) {
        const struct header *header = (const void *)packet->header;
        if (packet->header_bytes == sizeof *header && header->source < network->launcher.nodes)
            dispatch(network, *header, (struct rsc_bytes){packet->payload, packet->payload_bytes});
        free(packet);
    }
    return moved;
}

void rsci_chore_schedule(struct rsci_network *network, struct rsci_chore *chore)
{
    struct rsci_control_thread *control = &network->control;
    pthread_mutex_lock(&control->lock);
    if (rsci_list_empty(&chore->link))
        rsci_list_append(&control->chores, &chore->link);
    bool starts_rounds = control->next_round_ns == 0;
    if (starts_rounds)
        control->next_round_ns = rsci_monotonic_ns() + ROUND_PERIOD_NS;
    pthread_mutex_unlock(&control->lock);
    if (starts_rounds)
        rsci_doorbell_ring(&control->doorbell);
}

/* Rounds go on until one finds nothing to do, so a busy node rarely has to ring. */
static void run_round_locked(struct rsci_control_thread *control, int64_t now)
{
    struct rsci_list due;
    rsci_list_init(&due);
    rsci_list_splice(&due, &control->chores);
    control->next_round_ns = rsci_list_empty(&due) ? 0 : now + ROUND_PERIOD_NS;
    for (struct rsci_chore *chore; (chore = RSCI_LIST_POP(&due, struct rsci_chore, link));) {
        pthread_mutex_unlock(&control->lock);
        chore->run(chore);
        pthread_mutex_lock(&control->lock);
    }
}

static void *run_control(void *argument)
{
    struct rsci_network *network = argument;
    struct rsci_control_thread *control = &network->control;
    for (int64_t nap_ns = 0;;) {
        if (receive(network))
            nap_ns = 0;
        int64_t now = rsci_monotonic_ns();
        int64_t wake_ns = rsci_liveness_tick(network, now);

        pthread_mutex_lock(&control->lock);
        if (control->next_round_ns != 0 && now >= control->next_round_ns)
            run_round_locked(control, now);
        if (control->next_round_ns != 0)
            wake_ns = RSCI_MIN(wake_ns, control->next_round_ns);
        bool stopping = control->stopping;
        pthread_mutex_unlock(&control->lock);
        if (stopping)
            return NULL;

        int64_t rest_ns = RSCI_MAX(wake_ns - now, 0);
        if (rsci_lane_arm(control->lane)) {
            rsci_doorbell_wait(&control->doorbell, rsci_lane_fd(control->lane), rest_ns);
        } else if (nap_ns > 0) {
            /* A send is waiting for room at a peer, and only polling shows when there is some. */
            rsci_doorbell_wait(&control->doorbell, -1, RSCI_MIN(nap_ns, rest_ns));
            nap_ns = RSCI_MIN(2 * nap_ns, LONGEST_NAP_NS);
        } else {
            nap_ns = SHORTEST_NAP_NS;
        }
    }
}

void rsci_control_thread_init(struct rsci_control_thread *control)
{
    control->doorbell.fd = -1;
    pthread_mutex_init(&control->lock, NULL);
    rsci_list_init(&control->chores);
}

rsc_status rsci_control_thread_start(struct rsci_network *network)
{
    struct rsci_control_thread *control = &network->control;
    RSCI_TRY(rsci_doorbell_init(&control->doorbell));
    RSCI_TRY(rsci_thread_start("rscope control", 0, run_control, network, &control->thread));
    control->started = true;
    return RSC_OK;
}

void rsci_control_thread_stop(struct rsci_control_thread *control)
{
    if (!control->started)
        return;
    pthread_mutex_lock(&control->lock);
    control->stopping = true;
    pthread_mutex_unlock(&control->lock);
    rsci_doorbell_ring(&control->doorbell);
    pthread_join(control->thread, NULL);
    control->started = false;
}

void rsci_control_thread_fini(struct rsci_control_thread *control)
{
    rsci_lane_destroy(control->lane);
    rsci_doorbell_fini(&control->doorbell);
    pthread_mutex_destroy(&control->lock);
}
