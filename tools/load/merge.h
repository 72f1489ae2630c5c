/* The records of all nodes of all runs, in order of time. Only the chunks that span the present
 * moment of the merge are in memory. */
#ifndef TOOLS_LOAD_MERGE_H
#define TOOLS_LOAD_MERGE_H

#include "tools/load/timeline.h"

/* `run` counts the timeline's runs from 0. Returns false to stop the merge. */
typedef bool (*rsci_merge_visitor)(void *context, uint32_t run, uint32_t node,
                                   const struct rsci_record *record);

/* Every time in a record is the timeline's. Records of one time come by run, by node, and then as
 * they are in the log. Each chunk is a step of `progress`. */
void rsci_merge(const struct rsci_timeline *timeline, struct rsci_progress *progress,
                rsci_merge_visitor visit, void *context);

#endif
