/* The logs that Legion wrote of the same run. The reader takes any number of files for a node, so
 * an export holds a copy of each beside its own. */
#ifndef TOOLS_EXPORT_LEGION_BESIDE_H
#define TOOLS_EXPORT_LEGION_BESIDE_H

#include "tools/export/format.h"
#include "tools/export/legion/readers.h"

struct rsci_legion_beside {
    struct rsci_buffer logs; /* of struct rsci_legion_own_log, in the order of their nodes */
    const struct rsci_legion_reader *reader; /* the one that takes them */
};

/* Finds those that the selection names, and refuses any that is of another run. Says why if it
 * fails. Call fini either way. */
RSC_CHECKED rsc_status rsci_legion_beside_init(struct rsci_legion_beside *beside,
                                               const struct rsci_export *job);
void rsci_legion_beside_fini(struct rsci_legion_beside *beside);

/* Says why if it fails. */
RSC_CHECKED rsc_status rsci_legion_beside_copy(const struct rsci_legion_beside *beside,
                                               const struct rsci_export *job);

#endif
