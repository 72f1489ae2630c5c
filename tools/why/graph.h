/* Who waits for whom, across nodes. A vertex is an event, or a thread, which gives none.
 *
 * Note [Guesses]
 * No runtime knows who is to trigger a user event, or to make a missing arrival. The graph guesses:
 * the tasks that were handed the event, or else the one that made it; and whatever is blocked on
 * the node whose arrival is missing. A guess is dropped if that task is itself held up by the
 * event, since it is then just another waiter. Guesses name cycles, and never decide a verdict. */
#ifndef TOOLS_WHY_GRAPH_H
#define TOOLS_WHY_GRAPH_H

#include "tools/diagnosis/node_list.h"
#include "tools/why/hearing.h"

struct rsci_edge {
    struct rsci_vertex *to;
    const struct rsci_entry *entry; /* that waits, or about which this is a guess */
    bool is_guess;
};

struct rsci_vertex {
    rsc_event event;
    const struct rsci_entry *entry; /* that says most about it; NULL if no node did */
    struct rsci_buffer edges;       /* of struct rsci_edge; guesses last */
    struct rsci_node_list absent;   /* of a generation: the nodes with no arrival on its way */
    bool is_awaited;
    uint64_t visit; /* for whoever walks the graph; 0 at first */
};

struct rsci_graph {
    struct rsci_table vertices; /* in the order of the entries */
};

void rsci_graph_init(struct rsci_graph *graph, const struct rsci_hearing *hearing);
void rsci_graph_fini(struct rsci_graph *graph);

static inline size_t rsci_edge_count(const struct rsci_vertex *vertex)
{
    return RSCI_BUFFER_COUNT(&vertex->edges, struct rsci_edge);
}

static inline struct rsci_edge rsci_edge_at(const struct rsci_vertex *vertex, size_t index)
{
    return RSCI_BUFFER_ITEMS(&vertex->edges, struct rsci_edge)[index];
}

static inline bool rsci_entry_is(const struct rsci_entry *entry, enum rsc_entry_type type)
{
    return entry && entry->said.entry_type == type;
}

/* A task or thread that has begun, and waits. */
static inline bool rsci_entry_is_blocked(const struct rsci_entry *entry)
{
    return rsci_entry_is(entry, RSC_ENTRY_TASK) || rsci_entry_is(entry, RSC_ENTRY_THREAD);
}

#endif
