/* Sorts more rows than fit in memory: each batch goes to a spool in order, and those are merged. */
#ifndef TOOLS_EXPORT_MODEL_SORTER_H
#define TOOLS_EXPORT_MODEL_SORTER_H

#include "tools/export/model/tape.h"

#define RSCI_SORTER_BATCH_ROWS 32768

/* A row is a struct that a tape can hold, and starts with its key, a uint64_t. */
struct rsci_sorter {
    size_t row_bytes;
    struct rsci_buffer batch;
    struct rsci_spool spool;
    struct rsci_buffer tracks;
};
#define RSCI_SORTER(row_type, failure) \
    ((struct rsci_sorter){.row_bytes = sizeof(row_type), .spool.failed = (failure)})

void rsci_sorter_add(struct rsci_sorter *sorter, const void *row);

/* Visits the rows by rising key, those with the same as they were added. It leaves the sorter
 * empty, with nothing to release. The visitor must copy a row before it takes it for its struct. */
void rsci_sorter_drain(struct rsci_sorter *sorter, void (*visit)(void *context, const void *row),
                       void *context);

#endif
