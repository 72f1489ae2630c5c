/* Some of a job's nodes. All zero is an empty list. */
#ifndef TOOLS_DIAGNOSIS_NODE_LIST_H
#define TOOLS_DIAGNOSIS_NODE_LIST_H

#include "tools/load/memory.h"

struct rsci_node_list {
    struct rsci_buffer numbers; /* of uint64_t */
};

void rsci_node_list_add(struct rsci_node_list *list, uint64_t node);
void rsci_node_list_add_all(struct rsci_node_list *list, const struct rsci_node_list *more);
/* Leaves each node once, in rising order. */
void rsci_node_list_sort(struct rsci_node_list *list);
/* Leaves it empty. */
void rsci_node_list_fini(struct rsci_node_list *list);

static inline size_t rsci_node_list_count(const struct rsci_node_list *list)
{
    return RSCI_BUFFER_COUNT(&list->numbers, uint64_t);
}

static inline const uint64_t *rsci_node_list_items(const struct rsci_node_list *list)
{
    return RSCI_BUFFER_ITEMS(&list->numbers, uint64_t);
}

#endif
