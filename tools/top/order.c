#include "tools/top/order.h"

#include <math.h>
#include <stdlib.h>

struct sorting {
    const struct rsci_node_order *order;
    const struct rsci_top_picture *picture;
};

static double weight_of(const struct sorting *sorting, uint32_t number)
{
    const struct rsci_top_node *node = &sorting->picture->nodes[number];
    int key = sorting->order->key;
    if (key >= RSCI_BY_FIGURE)
        return node->figures[key - RSCI_BY_FIGURE];
    if (key == RSCI_BY_NUMBER)
        return -(double)number;
    if (node->is_lost)
        return INFINITY;
    return node->finding ? (double)node->finding->rank + 1 : 0;
}

static int compare(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    double weight_a = weight_of(sorting, a);
    double weight_b = weight_of(sorting, b);
    if (!isnan(weight_a) != !isnan(weight_b))
        return isnan(weight_a) ? 1 : -1;
    int order = (weight_a < weight_b) - (weight_a > weight_b);
    if (order == 0)
        return (a > b) - (a < b);
    return sorting->order->is_reversed ? -order : order;
}

void rsci_node_order_renew(struct rsci_node_order *order, const struct rsci_top_picture *picture)
{
    free(order->nodes);
    order->count = picture->node_count;
    order->nodes = rsci_allocate(order->count * sizeof *order->nodes + 1);
    for (uint32_t node = 0; node < order->count; node++)
        order->nodes[node] = node;
    qsort_r(order->nodes, order->count, sizeof *order->nodes, compare,
            &(struct sorting){order, picture});
}

void rsci_node_order_fini(struct rsci_node_order *order)
{
    free(order->nodes);
}
