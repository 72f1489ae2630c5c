/* Dead nodes and silent ones.
 *
 * Neighbours in the tree exchange heartbeats, so every node has a connection on which the transport
 * can see it die; on one host they also watch each other's processes. Only those two end the job. A
 * node that is merely silent may be stopped in a debugger, so it is reported and nothing more. */
#ifndef NETWORK_LIVENESS_H
#define NETWORK_LIVENESS_H

#include <stdbool.h>

#include "base/tree.h"
#include "network/process.h"

struct rsci_network;

/* The control thread's, but for who the neighbours are, which never changes. */
struct rsci_liveness {
    int64_t next_beat_ns;
    uint32_t neighbour_count;
    struct rsci_neighbour {
        uint32_t node;
        bool is_near;
        struct rsci_process process;
        uint64_t beats_missed; /* beats, not time, so that a stop of our own blames nobody */
        bool reported;
    } neighbours[RSCI_TREE_FANOUT + 1];
};

void rsci_liveness_init(struct rsci_network *network);
void rsci_liveness_heard(struct rsci_network *network, uint32_t node);
/* Returns when it next needs calling. */
int64_t rsci_liveness_tick(struct rsci_network *network, int64_t now);

/* Whether no lane has failed and no process that it watches has gone. Any thread. */
bool rsci_liveness_all_is_well(const struct rsci_network *network);
/* Ends the job otherwise. Any thread. */
void rsci_liveness_check(struct rsci_network *network);
/* Passes the word on and exits. Any thread. */
_Noreturn void rsci_liveness_end_job(struct rsci_network *network);

#endif
