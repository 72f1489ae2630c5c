/* Sums over all nodes, up the tree and down again, on the control lane. */
#ifndef NETWORK_COLLECTIVE_H
#define NETWORK_COLLECTIVE_H

#include <pthread.h>

#include "network/network.h"

/* A node hears from its children and then from its parent, and no child can start the next sum
 * before this node has passed the result on. So one accumulator serves every step. */
struct rsci_collective {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t heard;
    uint64_t values[RSCI_SUMMED_VALUES];
};

void rsci_collective_init(struct rsci_collective *collective);
void rsci_collective_fini(struct rsci_collective *collective);
void rsci_collective_receive(struct rsci_collective *collective, struct rsc_bytes payload);

#endif
