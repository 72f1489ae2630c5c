#include "network/liveness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/status.h"
#include "base/units.h"
#include "network/state.h"

/* Long enough for the word to reach every node before this one's exit looks like a second death,
 * and for the profile to be flushed. */
#define LINGER_NS (600 * RSCI_MS)

/* More would fill a stopped peer's shared-memory queue, and then UCX cannot see it die. */
enum {
    MOST_UNANSWERED_BEATS = 8,
    FEWEST_BEATS_IN_A_SILENCE = 4
};

void rsci_liveness_init(struct rsci_network *network)
{
    struct rsci_liveness *liveness = &network->liveness;
    uint32_t node = network->launcher.node;
    uint32_t nodes = network->launcher.nodes;
    if (node != 0)
        liveness->neighbours[liveness->neighbour_count++].node = rsci_tree_parent(node);
    for (uint32_t child = rsci_tree_first_child(node, nodes);
         child < rsci_tree_children_end(node, nodes); child++)
        liveness->neighbours[liveness->neighbour_count++].node = child;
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

int64_t rsci_liveness_tick(struct rsci_network *network, int64_t now)
{
    struct rsci_liveness *liveness = &network->liveness;
    rsci_liveness_check_lanes(network);
    if (now >= liveness->next_beat_ns) {
        uint64_t period_ns = RSCI_MIN(network->options.silence_ns / FEWEST_BEATS_IN_A_SILENCE,
                                      (uint64_t)RSCI_SECOND);
        for (uint32_t i = 0; i < liveness->neighbour_count; i++)
            beat(network, &liveness->neighbours[i], period_ns);
        liveness->next_beat_ns = now + (int64_t)period_ns;
    }
    return liveness->next_beat_ns;
}

void rsci_liveness_check_lanes(struct rsci_network *network)
{
    const struct rsci_lane_failure *failure = rsci_lane_failure(network->control.lane);
    if (!failure)
        failure = rsci_lane_failure(network->data);
    if (!failure)
        return;
    if (failure->node == network->launcher.node)
        rsci_network_abort(network, failure->reason);
    char reason[160];
    snprintf(reason, sizeof reason, "node %u has died or cannot be reached (%s)", failure->node,
             failure->reason);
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
