/* The tree along which nodes talk when all of them take part. Node 0 is its root. */
#ifndef BASE_TREE_H
#define BASE_TREE_H

#include <stdint.h>

#include "base/macros.h"

#define RSCI_TREE_FANOUT 8U

static inline uint32_t rsci_tree_parent(uint32_t node)
{
    return (node - 1) / RSCI_TREE_FANOUT;
}

/* The children are the nodes from the first up to, and without, the end. */
static inline uint32_t rsci_tree_first_child(uint32_t node, uint32_t nodes)
{
    return RSCI_MIN(node * RSCI_TREE_FANOUT + 1, nodes);
}

static inline uint32_t rsci_tree_children_end(uint32_t node, uint32_t nodes)
{
    return rsci_tree_first_child(node + 1, nodes);
}

#endif
