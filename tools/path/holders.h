/* What a node's workers ran while something waited for one. */
#ifndef TOOLS_PATH_HOLDERS_H
#define TOOLS_PATH_HOLDERS_H

#include "tools/path/chunks.h"

struct rsci_holder {
    uint64_t ns;
    const char *name;
};

/* Fills an empty table with a struct rsci_holder for each kind that ran between two local times,
 * largest first. A handler's time is not also its work item's. Where workers ran for longer in all
 * than `wait_ns`, the kinds share that in proportion. */
void rsci_find_holders(struct rsci_chunks *chunks, uint32_t node, int64_t from, int64_t until,
                       uint64_t wait_ns, struct rsci_table *holders);

#endif
