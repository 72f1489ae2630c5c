/* The last few seconds of a job, and the same written as a small run of its own, which the report's
 * rules can then judge. */
#ifndef TOOLS_TOP_WINDOW_H
#define TOOLS_TOP_WINDOW_H

#include "tools/top/history.h"

struct rsci_top_window {
    uint32_t node_count;
    const struct rsci_node_history **nodes; /* NULL for one that was never heard of */
    int64_t start;                          /* job times; equal until something can be measured */
    int64_t end;
};

/* A node whose totals `history` lacks is taken from `more`, which may be NULL. The window lasts
 * until either of them changes. */
void rsci_top_window_init(struct rsci_top_window *window, const struct rsci_history *history,
                          const struct rsci_history *more);
void rsci_top_window_fini(struct rsci_top_window *window);

/* The part of the window that a node's totals cover, in its own time. It may be empty. */
struct rsci_node_part {
    int64_t start;
    int64_t end;
};
struct rsci_node_part rsci_top_window_part(const struct rsci_top_window *window,
                                           const struct rsci_node_history *node);

/* Appends the logs of the nodes that have totals. Their time starts with the window. */
void rsci_top_window_write(const struct rsci_top_window *window, uint64_t run_id,
                           struct rsci_buffer *chunks);

#endif
