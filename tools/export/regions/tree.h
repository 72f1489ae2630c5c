/* A tree of named regions. It holds one node's figures at a time, and their sums over nodes. */
#ifndef TOOLS_EXPORT_REGIONS_TREE_H
#define TOOLS_EXPORT_REGIONS_TREE_H

#include "tools/load/table.h"

#define RSCI_DEEPEST_BRANCH 64

/* Changes, in place, what a format cannot carry. The name is valid UTF-8. */
typedef void (*rsci_speller)(char *name);

struct rsci_amounts {
    double ns;
    double count;
    double bytes;
};

struct rsci_branch {
    const char *name; /* as the format spells it; equal names have one address */
    struct rsci_branch *parent;
    size_t index; /* in the tree; a parent's is lower */

    struct rsci_branch_on_node {
        struct rsci_amounts amounts; /* its time includes its children's */
        double own_ns;
        double children_ns;
        double children_count;
        bool is_present;
        bool is_measured; /* or else its time is its children's */
    } node;

    struct rsci_amounts sum;
    double own_ns_sum;
    double least_ns; /* among the nodes that have it */
    double most_ns;
    size_t nodes;
};

struct rsci_region_tree {
    rsci_speller spell; /* may be NULL */
    struct rsci_table names;
    struct rsci_table branches;
    struct rsci_buffer present; /* pointers to those of this node, parents first */
};

void rsci_region_tree_init(struct rsci_region_tree *tree, rsci_speller spell,
                           struct rsci_damage *damage);
void rsci_region_tree_fini(struct rsci_region_tree *tree);

/* The one copy of a name as the format spells it. */
const char *rsci_region_tree_name(struct rsci_region_tree *tree, const char *name);

/* Adds to the branch at the end of a path of names, which ends with NULL. */
void rsci_region_tree_add(struct rsci_region_tree *tree, struct rsci_amounts amounts,
                          const char *const *path);
#define RSCI_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* After a node's last addition: completes its figures, and adds them to the sums. */
void rsci_region_tree_settle(struct rsci_region_tree *tree);
/* Before the next node's first. */
void rsci_region_tree_clear(struct rsci_region_tree *tree);

size_t rsci_region_tree_present_count(const struct rsci_region_tree *tree);
struct rsci_branch *rsci_region_tree_present(const struct rsci_region_tree *tree, size_t index);

#endif
