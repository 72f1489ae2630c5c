/* Finds the moments of a run by node and id. */
#ifndef TOOLS_PATH_MOMENTS_H
#define TOOLS_PATH_MOMENTS_H

#include "tools/path/chunks.h"

struct rsci_moments {
    struct rsci_chunks chunks;
    uint64_t *taken; /* by node: the last id, and so the least */
};

struct rsci_moment_place {
    uint32_t node;
    uint64_t id;
    int64_t time; /* job time */
};

void rsci_moments_init(struct rsci_moments *moments, struct rsci_run *run);
void rsci_moments_fini(struct rsci_moments *moments);

/* The latest moment of all nodes that is an end; the latest of any kind if none is. */
bool rsci_moments_last(struct rsci_moments *moments, struct rsci_moment_place *place);

/* The node has a log, here and below. */
struct rsci_moment_place rsci_moments_place(const struct rsci_moments *moments, uint32_t node,
                                            uint64_t id);

/* On each node the search only goes back in time: whether this id is before all that were taken. */
bool rsci_moments_may_take(const struct rsci_moments *moments, uint32_t node, uint64_t id);
bool rsci_moments_take(struct rsci_moments *moments, uint32_t node, uint64_t id,
                       struct rsci_moment_record *record);

/* Moves the place to the node's latest end that may still be taken, if that is later. */
void rsci_moments_advance_to_end(struct rsci_moments *moments, uint32_t node,
                                 struct rsci_moment_place *place);

#endif
