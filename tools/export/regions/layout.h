/* Where each of a node's totals goes in the tree. doc/profiles.md draws it. */
#ifndef TOOLS_EXPORT_REGIONS_LAYOUT_H
#define TOOLS_EXPORT_REGIONS_LAYOUT_H

#include "tools/export/regions/barriers.h"
#include "tools/export/regions/tree.h"

#define RSCI_MESSAGES_SENT "messages sent"
#define RSCI_MESSAGES_HANDLED "messages handled"

void rsci_lay_out_node(struct rsci_region_tree *tree, const struct rsci_gains *gains,
                       const struct rsci_barrier_index *barriers);

/* Whether it counts messages and their bytes, and so has no time. */
bool rsci_branch_is_traffic(const struct rsci_branch *branch);

#endif
