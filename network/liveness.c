#include "network/liveness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/status.h"
#include "base/units.h"
#include "network/endpoint.h"

#define LONGEST_BEAT_NS (500 * RSCI_MS)
/* Long enough for every node to get the word, or to see the death at its own next beat, before this
 * one's exit looks like a second death; and for the profile to be flushed. */
#define LINGER_NS (LONGEST_BEAT_NS + 700 * RSCI_MS)

enum {
    MOST_UNANSWERED_BEATS = 8, /* more would only pile up in a stopped peer's queue */
    FEWEST_BEATS_IN_A_SILENCE = 4
};

static void add_neighbour(struct rsci_network *network, uint32_t node)
{
    struct rsci_neighbour *added =
        &network->liveness.neighbours[network->liveness.neighbour_count++];
    added->node = node;
    added->is_near = rsci_launcher_is_near(&network->launcher, node, &added->process);
}

void rsci_liveness_init(struct rsci_network *network)
{
    uint32_t node = network->launcher.node;
    uint32_t nodes = network->launcher.nodes;
    if (node != 0)
        add_neighbour(network, rsci_tree_parent(node));
    for (uint32_t child = rsci_tree_first_child(node, nodes);
         child < rsci_tree_children_end(node, nodes); child++)
        add_neighbour(network, child);
}

void rsci_liveness_heard(struct rsci_network *network, uint32_t node)
{
    for (uint32_t i = 0; i < network->liveness.neighbour_count; i++) {
        struct rsci_neighbour *neighbour = &network->liveness.neighbours[i];
        if (neighbour->node != node)
            continue;
        if (neighbour->reported)
            rsci_warn("node %u hears from node %u again", network->launcher.node, node);
        neighbour->beats_missed = 0;
        neighbour->reported = false;
    }
}

static void beat(struct rsci_network *network, struct rsci_neighbour *neighbour, uint64_t period_ns)
{
    uint64_t silence_ns = network->options.silence_ns;
    if (neighbour->beats_missed * period_ns > silence_ns && !neighbour->reported) {
        rsci_warn("node %u has heard nothing from node %u for %s; the job goes on",
                  network->launcher.node, neighbour->node,
                  rsci_quantity_spell(RSCI_TIME, silence_ns).text);
        neighbour->reported = true;
    }
    /* Beats go on at doubling intervals, so that two nodes never both give up. */
    uint64_t missed = neighbour->beats_missed++;
    if (missed < MOST_UNANSWERED_BEATS || (missed & (missed - 1)) == 0)
        rsci_letter_tell(network, neighbour->node, RSCI_LETTER_HEARTBEAT, RSC_NO_BYTES);
}

static const struct rsci_lane_failure *lane_failure(const struct rsci_network *network)
{
    const struct rsci_lane_failure *failure = rsci_lane_failure(network->control.lane);
    return failure ? failure : rsci_lane_failure(network->data);
}

int64_t rsci_liveness_tick(struct rsci_network *network, int64_t now)
{
    struct rsci_liveness *liveness = &network->liveness;
    bool beats = now >= liveness->next_beat_ns;
    if (beats || lane_failure(network))
        rsci_liveness_check(network);
    if (beats) {
        uint64_t period_ns = RSCI_MIN(network->options.silence_ns / FEWEST_BEATS_IN_A_SILENCE,
                                      (uint64_t)LONGEST_BEAT_NS);
        for (uint32_t i = 0; i < liveness->neighbour_count; i++)
            beat(network, &liveness->neighbours[i], period_ns);
        liveness->next_beat_ns = now + (int64_t)period_ns;
    }
    return liveness->next_beat_ns;
}

/* Its reason is NULL if there is none. A death comes first, since a lane may have failed over a
 * node that left because of it. Peers are watched as well as neighbours: one that dies while
 * writing to this node's shared-memory queue blocks it, and then no word gets through. */
static struct rsci_lane_failure find_failure(const struct rsci_network *network)
{
    for (uint32_t i = 0; i < network->liveness.neighbour_count; i++) {
        const struct rsci_neighbour *neighbour = &network->liveness.neighbours[i];
        if (neighbour->is_near && rsci_process_is_gone(neighbour->process))
            return (struct rsci_lane_failure){neighbour->node, "its process is gone"};
    }
    for (uint32_t node = 0; node < network->launcher.nodes; node++) {
        const struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
        if (endpoint && endpoint->is_near && rsci_process_is_gone(endpoint->process))
            return (struct rsci_lane_failure){node, "its process is gone"};
    }
    const struct rsci_lane_failure *failure = lane_failure(network);
    return failure ? *failure : (struct rsci_lane_failure){0};
}

bool rsci_liveness_all_is_well(const struct rsci_network *network)
{
    return !find_failure(network).reason;
}

void rsci_liveness_check(struct rsci_network *network)
{
    struct rsci_lane_failure failure = find_failure(network);
    if (!failure.reason)
        return;
    if (failure.node == network->launcher.node)
        rsci_network_abort(network, failure.reason);
    rsc_profiler *profiler = rsci_network_profiler(network);
    if (profiler)
        rsc_profiler_lost(profiler, failure.node);
    char reason[160];
    snprintf(reason, sizeof reason, "node %u has died or cannot be reached (%s)", failure.node,
             failure.reason);
    rsci_network_abort(network, reason);
}

void rsci_network_abort(struct rsci_network *network, const char *reason)
{
    rsci_warn("node %u ends the job: %s", network->launcher.node, reason);
    rsci_liveness_end_job(network);
}

void rsci_liveness_end_job(struct rsci_network *network)
{
    const struct rsci_liveness *liveness = &network->liveness;
    for (uint32_t i = 0; i < liveness->neighbour_count; i++) {
        if (rsci_letter_send(network, liveness->neighbours[i].node, RSCI_LETTER_JOB_OVER,
                             RSC_NO_BYTES) != RSC_OK)
            break; /* they will see this node die instead */
    }
    struct rsci_list ignored;
    rsci_list_init(&ignored);
    for (int64_t end_ns = rsci_monotonic_ns() + LINGER_NS; rsci_monotonic_ns() < end_ns;) {
        if (network->control.lane)
            rsci_lane_poll(network->control.lane, &ignored);
        rsci_pause(RSCI_MS);
    }
    _exit(EXIT_FAILURE);
}
