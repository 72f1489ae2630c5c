#include "profiling/window/spread.h"

#include <stdlib.h>

void rsci_spread_add_node(struct rsci_tally *tally, enum rsci_slot slot, uint32_t node,
                          uint64_t figure)
{
    uint32_t number = rsci_measurements[slot].number;
    rsci_tally_add_row(tally, RSCI_SLOT_SPREAD,
                       &(struct rsc_spread){number, 1, figure, figure, node, figure, node, 0});
    rsci_tally_add_row(tally, RSCI_SLOT_TOP_NODES, &(struct rsc_top_node){number, node, figure});
}

/* Chan's formula, which does not lose the variance of large figures that lie close together. */
static double joint_variance(const struct rsc_spread *a, const struct rsc_spread *b)
{
    double a_nodes = (double)a->nodes;
    double b_nodes = (double)b->nodes;
    double nodes = a_nodes + b_nodes;
    double distance = (double)a->total / a_nodes - (double)b->total / b_nodes;
    return (a->variance * a_nodes + b->variance * b_nodes +
            distance * distance * a_nodes * b_nodes / nodes) /
           nodes;
}

/* Ties go to the lower node, so that the answer does not depend on the order of arrival. */
static void join(struct rsc_spread *sum, const struct rsc_spread *other)
{
    sum->variance = joint_variance(sum, other);
    sum->nodes += other->nodes;
    sum->total += other->total;
    if (other->least != sum->least ? other->least < sum->least
                                   : other->least_node < sum->least_node) {
        sum->least = other->least;
        sum->least_node = other->least_node;
    }
    if (other->most != sum->most ? other->most > sum->most : other->most_node < sum->most_node) {
        sum->most = other->most;
        sum->most_node = other->most_node;
    }
}

static int by_measurement(const void *left, const void *right)
{
    const struct rsc_spread *a = left;
    const struct rsc_spread *b = right;
    return (a->measurement > b->measurement) - (a->measurement < b->measurement);
}

static void reduce_spreads(struct rsci_buffer *buffer)
{
    struct rsc_spread *spreads = RSCI_BUFFER_ITEMS(buffer, struct rsc_spread);
    size_t count = RSCI_BUFFER_COUNT(buffer, struct rsc_spread);
    size_t kept = 0;
    if (count > 1)
        qsort(spreads, count, sizeof *spreads, by_measurement);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && spreads[kept - 1].measurement == spreads[i].measurement)
            join(&spreads[kept - 1], &spreads[i]);
        else
            spreads[kept++] = spreads[i];
    }
    buffer->size = kept * sizeof *spreads;
}

static int most_first(const void *left, const void *right)
{
    const struct rsc_top_node *a = left;
    const struct rsc_top_node *b = right;
    if (a->measurement != b->measurement)
        return a->measurement < b->measurement ? -1 : 1;
    if (a->figure != b->figure)
        return a->figure > b->figure ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static void reduce_top_nodes(struct rsci_buffer *buffer, uint32_t top)
{
    struct rsc_top_node *nodes = RSCI_BUFFER_ITEMS(buffer, struct rsc_top_node);
    size_t count = RSCI_BUFFER_COUNT(buffer, struct rsc_top_node);
    size_t kept = 0;
    if (count > 1)
        qsort(nodes, count, sizeof *nodes, most_first);
    for (size_t i = 0; i < count; i++) {
        if (kept < top || (top > 0 && nodes[kept - top].measurement != nodes[i].measurement))
            nodes[kept++] = nodes[i];
    }
    buffer->size = kept * sizeof *nodes;
}

void rsci_spread_reduce(struct rsci_tally *tally, uint32_t top)
{
    tally->measured |= RSCI_SPREAD_MEASUREMENTS;
    reduce_spreads(&rsci_tally_rows(tally, RSCI_SLOT_SPREAD)->items);
    reduce_top_nodes(&rsci_tally_rows(tally, RSCI_SLOT_TOP_NODES)->items, top);
}
