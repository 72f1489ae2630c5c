/* The cycles of a graph of waits, and a chain to each of its roots. */
#ifndef TOOLS_WHY_CHAINS_H
#define TOOLS_WHY_CHAINS_H

#include "tools/why/graph.h"

/* A step waits for the next. */
struct rsci_chain_step {
    const struct rsci_vertex *vertex;
    const struct rsci_entry *entry; /* NULL if no node spoke of the event */
    bool is_guess;                  /* that it is the next for which it waits */
};

/* In the order in which they are shown, and blamed. */
enum rsci_chain_end {
    RSCI_ENDS_IN_CYCLE, /* the last step waits for the first */
    RSCI_ENDS_IN_WORK,  /* an operation that runs or is on its way, or a jam */
    RSCI_ENDS_IN_ARRIVAL,
    RSCI_ENDS_IN_USER_EVENT,
    RSCI_ENDS_UNKNOWN,
    RSCI_CHAIN_ENDS
};

struct rsci_wait_chain {
    enum rsci_chain_end end;
    struct rsci_buffer steps;      /* of struct rsci_chain_step */
    struct rsci_node_list nodes;   /* to blame; of a cycle, those of its tasks */
    struct rsci_node_list waiters; /* the nodes with a task or thread that it holds up */
    uint64_t blocked;              /* those tasks and threads */
};

#define RSCI_MOST_CHAINS 8 /* of each end */

struct rsci_chains {
    struct rsci_graph graph;
    struct rsci_wait_chain kept[RSCI_CHAIN_ENDS][RSCI_MOST_CHAINS];
    uint64_t found[RSCI_CHAIN_ENDS];
    struct rsci_node_list blamed[RSCI_CHAIN_ENDS]; /* by all that were found */
};

void rsci_chains_init(struct rsci_chains *chains, const struct rsci_hearing *hearing);
void rsci_chains_fini(struct rsci_chains *chains);

static inline size_t rsci_chains_kept(const struct rsci_chains *chains, enum rsci_chain_end end)
{
    return RSCI_MIN(chains->found[end], RSCI_MOST_CHAINS);
}

static inline size_t rsci_wait_chain_length(const struct rsci_wait_chain *chain)
{
    return RSCI_BUFFER_COUNT(&chain->steps, struct rsci_chain_step);
}

static inline const struct rsci_chain_step *
rsci_wait_chain_step(const struct rsci_wait_chain *chain, size_t index)
{
    return &RSCI_BUFFER_ITEMS(&chain->steps, struct rsci_chain_step)[index];
}

/* The first end of which there is a chain, from `from` on; RSCI_CHAIN_ENDS if there is none. */
enum rsci_chain_end rsci_chains_first_end(const struct rsci_chains *chains,
                                          enum rsci_chain_end from);

#endif
