#include "network/collective.h"

#include "base/tree.h"
#include "network/state.h"

void rsci_collective_init(struct rsci_collective *collective)
{
    pthread_mutex_init(&collective->lock, NULL);
    pthread_cond_init(&collective->changed, NULL);
}

void rsci_collective_fini(struct rsci_collective *collective)
{
    pthread_cond_destroy(&collective->changed);
    pthread_mutex_destroy(&collective->lock);
}

void rsci_collective_receive(struct rsci_collective *collective, struct rsc_bytes payload)
{
    if (payload.size != sizeof collective->values)
        return;
    pthread_mutex_lock(&collective->lock);
    for (size_t i = 0; i < RSCI_SUMMED_VALUES; i++)
        collective->values[i] += ((const uint64_t *)payload.data)[i];
    collective->heard++;
    pthread_cond_signal(&collective->changed);
    pthread_mutex_unlock(&collective->lock);
}

static void gather(struct rsci_collective *collective, uint32_t senders, uint64_t *values)
{
    pthread_mutex_lock(&collective->lock);
    while (collective->heard < senders)
        pthread_cond_wait(&collective->changed, &collective->lock);
    for (size_t i = 0; i < RSCI_SUMMED_VALUES; i++) {
        values[i] += collective->values[i];
        collective->values[i] = 0;
    }
    collective->heard = 0;
    pthread_mutex_unlock(&collective->lock);
}

void rsci_network_sum(struct rsci_network *network, uint64_t values[RSCI_SUMMED_VALUES])
{
    uint32_t node = network->launcher.node;
    uint32_t first_child = rsci_tree_first_child(node, network->launcher.nodes);
    uint32_t children_end = rsci_tree_children_end(node, network->launcher.nodes);
    struct rsc_bytes payload = {values, sizeof network->collective.values};
    gather(&network->collective, children_end - first_child, values);
    if (node != 0) {
        rsci_letter_tell(network, rsci_tree_parent(node), RSCI_LETTER_SUM, payload);
        for (size_t i = 0; i < RSCI_SUMMED_VALUES; i++)
            values[i] = 0;
        gather(&network->collective, 1, values);
    }
    for (uint32_t child = first_child; child < children_end; child++)
        rsci_letter_tell(network, child, RSCI_LETTER_SUM, payload);
}
