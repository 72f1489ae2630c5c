/* Dead nodes and silent ones.
 *
 * Neighbours in the tree exchange heartbeats, so every node has a connection on which the transport
 * can see it die. Only that ends the job. A node that is merely silent may be stopped in a
 * debugger, so it is reported and nothing more. */
#ifndef NETWORK_LIVENESS_H
#define NETWORK_LIVENESS_H

#include <stdbool.h>

#include "base/tree.h"

struct rsci_network;

/* The control thread's. */
struct rsci_liveness {
    int64_t next_beat_ns;
    uint32_t neighbour_count;
    struct rsci_neighbour {
        uint32_t node;
        uint64_t beats_missed; /* beats, not time, so that a stop of our own blames nobody */
        bool reported;
    } neighbours[RSCI_TREE_FANOUT + 1];
};

void rsci_liveness_init(struct rsci_network *network);
void rsci_liveness_heard(struct rsci_network *network, uint32_t node);
/* Returns when it next needs calling. */
int64_t rsci_liveness_tick(struct rsci_network *network, int64_t now);

/* Ends the job if a lane has failed. Any thread. */
void rsci_liveness_check_lanes(struct rsci_network *network);
/* Passes the word on and exits. Any thread. */
_Noreturn void rsci_liveness_end_job(struct rsci_network *network);

#endif
