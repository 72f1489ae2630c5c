/* The records of all nodes, in order of job time. Only the chunks that span the present moment of
 * the merge are in memory. */
#ifndef TOOLS_LOAD_MERGE_H
#define TOOLS_LOAD_MERGE_H

#include "tools/load/run.h"

/* Returns false to stop the merge. */
typedef bool (*rsci_merge_visitor)(void *context, uint32_t node, const struct rsci_record *record);

/* Records of one time come by node, and then as they are in its log. */
void rsci_merge_run(struct rsci_run *run, rsci_merge_visitor visit, void *context);

#endif
