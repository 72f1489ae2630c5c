/* Finds the moments of a run by node and id. It opens a chunk only if its header says that the
 * moment may be there, and keeps a bounded number of them. */
#ifndef TOOLS_PATH_MOMENTS_H
#define TOOLS_PATH_MOMENTS_H

#include "tools/load/run.h"

struct rsci_moments {
    struct rsci_run *run;
    struct rsci_node_moments *nodes;
    size_t held_bytes;
    uint64_t chunks_opened; /* one that is opened again counts again */
    struct rsci_table barrier_names;
};

void rsci_moments_init(struct rsci_moments *moments, struct rsci_run *run);
void rsci_moments_fini(struct rsci_moments *moments);

/* The latest moment of all nodes that is an end; the latest of any kind if none is. */
bool rsci_moments_last(struct rsci_moments *moments, uint32_t *node, uint64_t *id);

/* On each node the search only goes back in time: whether this id is before all that were taken.
 * The node has a log, here and below. */
bool rsci_moments_may_take(const struct rsci_moments *moments, uint32_t node, uint64_t id);
bool rsci_moments_take(struct rsci_moments *moments, uint32_t node, uint64_t id,
                       struct rsci_moment_record *record);

/* Of a barrier that the node owns and that triggered at the moment taken last. May be NULL. */
const char *rsci_moments_barrier_name(struct rsci_moments *moments, uint32_t node,
                                      uint64_t barrier);

int64_t rsci_moment_job_time(const struct rsci_node_log *log, uint64_t id);

#endif
