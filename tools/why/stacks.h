/* The threads of all nodes, with those that are in the same place folded together. */
#ifndef TOOLS_WHY_STACKS_H
#define TOOLS_WHY_STACKS_H

#include "tools/load/run.h"

struct rsci_merged_stack {
    const char *frames; /* as in the record */
    const char *thread; /* the name of the first */
    uint64_t threads;
    uint64_t rarity;          /* how many nodes have no such thread */
    struct rsci_buffer nodes; /* of uint64_t, rising */
};

/* Fills a table of them, the rarest first, from the last time that each node's stacks were taken.
 * The texts belong to the run. */
void rsci_merged_stacks_init(struct rsci_table *stacks, struct rsci_run *run);
void rsci_merged_stacks_fini(struct rsci_table *stacks);

#endif
