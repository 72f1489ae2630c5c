/* What only a barrier's owner logs about other nodes: its name, and who came last. The owner may
 * be read after them, or not be exported, so this is a pass of its own over the whole run. */
#ifndef TOOLS_EXPORT_REGIONS_BARRIERS_H
#define TOOLS_EXPORT_REGIONS_BARRIERS_H

#include "tools/export/regions/gains.h"

struct rsci_last_arrivals {
    const char *barrier;
    double ns;
    double count;
    struct rsci_last_arrivals *next; /* of the same node */
};

struct rsci_barrier_index {
    struct rsci_table names;    /* by handle */
    struct rsci_table lateness; /* by node and name */
    struct rsci_table firsts;   /* by node */
};

/* Of the run that the site belongs to. */
void rsci_barrier_index_init(struct rsci_barrier_index *index, const struct rsci_scene *scene,
                             const struct rsci_site *site);
void rsci_barrier_index_fini(struct rsci_barrier_index *index);

/* Empty if it has none, or its owner's log is missing. */
const char *rsci_barrier_index_name(const struct rsci_barrier_index *index, uint64_t handle);
/* `node` is as its own run numbers it. NULL if it was never last. */
const struct rsci_last_arrivals *rsci_barrier_index_lateness(const struct rsci_barrier_index *index,
                                                             uint32_t node);

#endif
