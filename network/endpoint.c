#include "network/endpoint.h"

#include <stdlib.h>

static struct rsci_endpoint *create(struct rsci_network *network, uint32_t node)
{
    struct rsci_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint ||
        rsc_link_create(rsci_network_profiler(network), node, &endpoint->link) != RSC_OK) {
        free(endpoint);
        return NULL;
    }
    endpoint->network = network;
    endpoint->peer = node;
    endpoint->is_near = node != network->launcher.node &&
                        rsci_launcher_is_near(&network->launcher, node, &endpoint->process);
    rsci_outbox_init(endpoint);
    rsci_inbox_init(endpoint);
    atomic_store_explicit(&network->endpoints[node], endpoint, memory_order_release);
    return endpoint;
}

struct rsci_endpoint *rsci_endpoint_get(struct rsci_network *network, uint32_t node)
{
    struct rsci_endpoint *endpoint = rsci_endpoint_find(network, node);
    if (endpoint)
        return endpoint;
    pthread_mutex_lock(&network->endpoints_lock);
    endpoint = rsci_endpoint_find(network, node);
    if (!endpoint)
        endpoint = create(network, node);
    pthread_mutex_unlock(&network->endpoints_lock);
    return endpoint;
}

void rsci_endpoint_destroy(struct rsci_endpoint *endpoint)
{
    if (!endpoint)
        return;
    rsci_outbox_fini(&endpoint->outbox);
    rsci_inbox_fini(&endpoint->inbox);
    free(endpoint);
}
