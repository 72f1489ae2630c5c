/* Finds a row by its handle, among more than fit in memory. It is filled, sealed, and then asked.
 */
#ifndef TOOLS_EXPORT_MODEL_INDEX_H
#define TOOLS_EXPORT_MODEL_INDEX_H

#include "tools/export/model/sorter.h"

struct rsci_index_row {
    uint64_t handle;
    uint64_t rank; /* of rows with one handle, the lowest is kept */
    union {
        struct {
            uint32_t node;
            uint32_t thread;
            int64_t started;
            int64_t ended;
        };
        const char *name;
        uint64_t event;
    };
};

struct rsci_index {
    struct rsci_sorter sorter;
    struct rsci_spool pages;
    struct rsci_buffer first_handles; /* of each page */
    struct rsci_index_page **cache;
    bool had_repeats;
};
#define RSCI_INDEX(failure)                                                     \
    ((struct rsci_index){.sorter = RSCI_SORTER(struct rsci_index_row, failure), \
                         .pages.failed = (failure)})

void rsci_index_add(struct rsci_index *index, struct rsci_index_row row);
/* `kept` may be NULL, or is told of each row that stays. */
void rsci_index_seal(struct rsci_index *index,
                     void (*kept)(void *context, const struct rsci_index_row *row), void *context);
/* NULL if there is none. The row lasts until the next call. */
const struct rsci_index_row *rsci_index_find(const struct rsci_index *index, uint64_t handle);
/* Only after the seal. */
void rsci_index_fini(struct rsci_index *index);

#endif
