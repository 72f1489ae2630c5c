#include "tools/diagnosis/node_list.h"

#include <stdlib.h>

void rsci_node_list_add(struct rsci_node_list *list, uint64_t node)
{
    *(uint64_t *)rsci_array_add(&list->numbers, sizeof node) = node;
}

void rsci_node_list_add_all(struct rsci_node_list *list, const struct rsci_node_list *more)
{
    for (size_t i = 0; i < rsci_node_list_count(more); i++)
        rsci_node_list_add(list, rsci_node_list_items(more)[i]);
}

static int by_number(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void rsci_node_list_sort(struct rsci_node_list *list)
{
    uint64_t *nodes = RSCI_BUFFER_ITEMS(&list->numbers, uint64_t);
    size_t count = rsci_node_list_count(list);
    size_t kept = 0;
    if (count > 1)
        qsort(nodes, count, sizeof *nodes, by_number);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || nodes[i] != nodes[kept - 1])
            nodes[kept++] = nodes[i];
    }
    list->numbers.size = kept * sizeof *nodes;
}

void rsci_node_list_fini(struct rsci_node_list *list)
{
    rsci_buffer_fini(&list->numbers);
}
