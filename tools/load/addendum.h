/* Records that the loader derives. They wait in a temporary file, as chunks of their nodes' logs,
 * so that every reader meets them as if the nodes had written them. */
#ifndef TOOLS_LOAD_ADDENDUM_H
#define TOOLS_LOAD_ADDENDUM_H

#include "profiling/log/batch.h"
#include "tools/load/run.h"

struct rsci_addendum {
    struct rsci_run *run;
    struct rsci_addendum_node **nodes;
    struct rsci_chunk_packer packer;
    size_t held_bytes;
    uint64_t file_bytes;
    bool has_failed;
};

/* A run can have one. */
void rsci_addendum_init(struct rsci_addendum *addendum, struct rsci_run *run);
/* The node has a log. `time` is a job time here, and the record has no other TIME field. */
void rsci_addendum_add(struct rsci_addendum *addendum, uint32_t node, struct rsci_record record);
/* Only now do the logs change. */
void rsci_addendum_finish(struct rsci_addendum *addendum);

#endif
