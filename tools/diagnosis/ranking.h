/* One figure of many nodes, so that each can be set against the median of the others. */
#ifndef TOOLS_DIAGNOSIS_RANKING_H
#define TOOLS_DIAGNOSIS_RANKING_H

#include "tools/analysis/report.h"

struct rsci_ranking {
    struct rsci_buffer values; /* of double, in rising order */
};

/* Sums one of the nodes' arrays over some slots. With `needs_processors`, leaves out the nodes
 * whose processors were not measured. */
struct rsci_ranking rsci_ranking_of(const struct rsci_run *run,
                                    const struct rsci_activity_report *activity,
                                    size_t array_offset, uint64_t slots, bool needs_processors);
void rsci_ranking_add(struct rsci_ranking *ranking, double value);
void rsci_ranking_sort(struct rsci_ranking *ranking);
void rsci_ranking_fini(struct rsci_ranking *ranking);

/* `own` is one of the values. Negative if there is no other. */
double rsci_median_of_others(const struct rsci_ranking *ranking, double own);

/* The task or handler in which a node spent most beyond the mean of the others. May be NULL. */
const char *rsci_longer_kind(const struct rsci_run_report *report, uint32_t node,
                             uint64_t kind_class);

#endif
