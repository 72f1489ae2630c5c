/* Folds the nodes that are in the same state, so that an odd one stands out. */
#ifndef TOOLS_WHY_LIKENESS_H
#define TOOLS_WHY_LIKENESS_H

#include "tools/why/chains.h"

/* What an entry has in common with its like on other nodes: no handle, peer or count. The texts are
 * the run's. */
struct rsci_trait {
    enum rsc_entry_type type;
    const char *kind;
    const char *name;
    const char *place;
    const struct rsci_entry *awaited; /* for one of them; NULL if it is unknown, or there is none */
};

struct rsci_like_nodes {
    struct rsci_node_list nodes;
    uint64_t count;
    enum rsci_presence presence;
    bool has_census;
    bool hides_tasks; /* so an empty census does not mean that it has none */
    bool is_lost;
    bool is_absent;            /* from a generation that something waits for */
    bool is_running;           /* which is all that is known without a census */
    struct rsci_buffer traits; /* of struct rsci_trait, each once */
};

/* Makes a table of struct rsci_like_nodes, the largest first. */
void rsci_likeness_init(struct rsci_table *groups, const struct rsci_hearing *hearing,
                        const struct rsci_chains *chains);
void rsci_likeness_fini(struct rsci_table *groups);

#endif
