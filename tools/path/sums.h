/* The time of some steps, by a key of the caller's choice. */
#ifndef TOOLS_PATH_SUMS_H
#define TOOLS_PATH_SUMS_H

#include "tools/load/table.h"
#include "tools/path/steps.h"

/* Of the last four, only those in the key mean anything. */
struct rsci_step_sum {
    uint64_t ns;
    uint64_t steps;
    const char *name;
    const char *behind;
    uint32_t node;
    enum rsc_stage stage;
};

enum {
    RSCI_BY_STAGE = 1,
    RSCI_BY_NAME = 2,
    RSCI_BY_NODE = 4,
    RSCI_BY_BEHIND = 8 /* not together with the node */
};

static inline void rsci_sums_add(struct rsci_table *sums, unsigned by, const struct rsci_step *step)
{
    struct rsci_table_key key = RSCI_KEY(by & RSCI_BY_STAGE ? step->stage : 0,
                                         by & RSCI_BY_NAME ? (uintptr_t)step->name : 0,
                                         by & RSCI_BY_NODE     ? step->node
                                         : by & RSCI_BY_BEHIND ? (uintptr_t)step->behind
                                                               : 0);
    struct rsci_step_sum *sum = rsci_table_row(sums, key, sizeof *sum);
    if (sum)
        *sum = (struct rsci_step_sum){sum->ns + rsci_step_ns(step),
                                      sum->steps + 1,
                                      step->name,
                                      step->behind,
                                      step->node,
                                      step->stage};
}

static inline void rsci_sums_rank(struct rsci_table *sums)
{
    rsci_table_rank(sums, offsetof(struct rsci_step_sum, ns));
}

#endif
