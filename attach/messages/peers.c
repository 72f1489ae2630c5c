#include "attach/messages/peers.h"

#include <stdlib.h>

#include "attach/layer.h"

/* Never freed: the profiler's thread reads them until after the layers have stopped. */
static struct {
    pthread_mutex_t lock; /* for making one */
    rsc_profiler *profiler;
    uint32_t count;
    _Atomic(struct rsci_peer *) *by_rank; /* each is stored with release, once it is whole */
} peers = {.lock = PTHREAD_MUTEX_INITIALIZER};

rsc_status rsci_peers_start(rsc_profiler *profiler)
{
    peers.by_rank = calloc(rsci_realm_nodes(), sizeof *peers.by_rank);
    if (!peers.by_rank)
        return RSC_ERR_NO_MEMORY;
    peers.profiler = profiler;
    peers.count = rsci_realm_nodes();
    return RSC_OK;
}

bool rsci_peers_have_started(void)
{
    return peers.count > 0;
}

struct rsci_peer *rsci_peer_if_met(uint32_t rank)
{
    return rank < peers.count ? atomic_load_explicit(&peers.by_rank[rank], memory_order_acquire)
                              : NULL;
}

static struct rsci_peer *make_locked(uint32_t rank)
{
    struct rsci_peer *peer = aligned_alloc(RSCI_CACHE_LINE, sizeof *peer);
    rsc_link *link;
    if (!peer || rsc_link_create(peers.profiler, rank, &link) != RSC_OK) {
        free(peer);
        return NULL;
    }
    *peer = (struct rsci_peer){.link = link,
                               .receiving = PTHREAD_MUTEX_INITIALIZER,
                               .handling = PTHREAD_MUTEX_INITIALIZER,
                               .sending = PTHREAD_MUTEX_INITIALIZER};
    rsci_list_init(&peer->sends);
    atomic_store_explicit(&peers.by_rank[rank], peer, memory_order_release);
    return peer;
}

struct rsci_peer *rsci_peer(uint32_t rank)
{
    struct rsci_peer *peer = rsci_peer_if_met(rank);
    if (RSCI_LIKELY(peer) || rank >= peers.count)
        return peer;
    pthread_mutex_lock(&peers.lock);
    peer = rsci_peer_if_met(rank);
    if (!peer)
        peer = make_locked(rank);
    pthread_mutex_unlock(&peers.lock);
    return peer;
}
