/* The other ranks, each with a link from the first message to or from it. */
#ifndef ATTACH_MESSAGES_PEERS_H
#define ATTACH_MESSAGES_PEERS_H

#include <pthread.h>

#include <rscope/host.h>

#include "base/counter.h"
#include "base/list.h"

/* The locks are held only round probes, and never together. */
struct rsci_peer {
    rsc_link *link;

    _Alignas(RSCI_CACHE_LINE) pthread_mutex_t receiving;
    rsci_counter received;

    _Alignas(RSCI_CACHE_LINE) pthread_mutex_t handling;
    rsci_counter handled;

    /* The UCP layer's. */
    _Alignas(RSCI_CACHE_LINE) pthread_mutex_t sending;
    struct rsci_list sends; /* those that have not completed, oldest first */
    rsci_counter send_count;
};

RSC_CHECKED rsc_status rsci_peers_start(rsc_profiler *profiler);
bool rsci_peers_have_started(void);

/* Any thread. NULL if there is no such rank, or no memory. */
struct rsci_peer *rsci_peer(uint32_t rank);

/* The same, but NULL also if there has been no message. */
struct rsci_peer *rsci_peer_if_met(uint32_t rank);

/* Messages that have arrived from it, and whose handlers have not returned. */
static inline uint64_t rsci_peer_unhandled(const struct rsci_peer *peer)
{
    uint64_t received = rsci_counter_get(&peer->received);
    return rsci_excess(received, rsci_counter_get(&peer->handled));
}

#endif
