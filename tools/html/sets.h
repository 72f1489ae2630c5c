/* The location sets by which the page can group nodes. A node is in each set that it, or one of its
 * processors, ever joined. */
#ifndef TOOLS_HTML_SETS_H
#define TOOLS_HTML_SETS_H

#include "tools/load/run.h"
#include "tools/view/json_values.h"

struct rsci_node_sets {
    struct rsci_run *run;
    struct rsci_table sets;
    uint32_t node;                    /* that is being read */
    size_t members[RSC_SET_NUMA + 1]; /* of all sets of a type */
    bool some_left_out;
};

void rsci_node_sets_init(struct rsci_node_sets *sets, struct rsci_run *run);
void rsci_node_sets_fini(struct rsci_node_sets *sets);

/* Nodes must come in order, each with its records. The second is an rsci_record_visitor. */
void rsci_node_sets_begin_node(struct rsci_node_sets *sets, const struct rsci_node_log *log);
void rsci_node_sets_note(void *context, const struct rsci_record *record);

json_t *rsci_node_sets_json(const struct rsci_node_sets *sets);

#endif
