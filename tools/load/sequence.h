/* From the chunks that were found of one node, to the order in which they tell its story. */
#ifndef TOOLS_LOAD_SEQUENCE_H
#define TOOLS_LOAD_SEQUENCE_H

#include "tools/load/run.h"

struct rsci_found_chunk {
    struct rsci_chunk_place place;
    const char *name; /* of its file, for messages */
    enum rsci_chunk_role role;
};

/* Visits the records of those that are sound and needed, and adds them to the log's chunks. Lists
 * the damage, and notes from when there is detail. */
void rsci_sequence_check(struct rsci_run *run, struct rsci_node_log *log,
                         struct rsci_found_chunk *found, size_t count, rsci_record_visitor visit,
                         void *context);

#endif
