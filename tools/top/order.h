/* A picture's nodes, sorted. All zero is an empty list by trouble. */
#ifndef TOOLS_TOP_ORDER_H
#define TOOLS_TOP_ORDER_H

#include "tools/top/picture.h"

enum {
    RSCI_BY_TROUBLE, /* the silent, then those with a finding, then by number */
    RSCI_BY_NUMBER,
    RSCI_BY_FIGURE, /* plus an enum rsci_top_figure: largest first, and the unmeasured last */
    RSCI_ORDERS = RSCI_BY_FIGURE + RSCI_TOP_FIGURES_END
};

struct rsci_node_order {
    int key;
    bool is_reversed;
    uint32_t *nodes;
    uint32_t count;
};

void rsci_node_order_renew(struct rsci_node_order *order, const struct rsci_top_picture *picture);
void rsci_node_order_fini(struct rsci_node_order *order);

#endif
