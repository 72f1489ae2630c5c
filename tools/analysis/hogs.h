/* Which of a node's work items kept the others waiting. */
#ifndef TOOLS_ANALYSIS_HOGS_H
#define TOOLS_ANALYSIS_HOGS_H

#include "tools/analysis/totals.h"

/* The work item that most kept a node's other items waiting. */
struct rsci_hog {
    const char *name; /* NULL if none did */
    double cost_ns;   /* for which it held the workers while others waited */
    uint64_t slots;
    double busy_ns;
    uint64_t longest_ns;
    const char *victim; /* that waited longest in all */
    double victim_wait_ns;
    uint64_t victim_longest_wait_ns;
};

/* A change visitor whose context is a table, in which it keeps one node's items over time. */
void rsci_note_item_time(void *items, const struct rsci_totals *totals,
                         const struct rsci_record *before, const struct rsci_record *now);

/* An item counts in the slots in which it had at least that share of the workers' time. */
struct rsci_hog rsci_worst_hog(const struct rsci_table *items, const struct rsci_axis *axis,
                               uint64_t workers, double least_share);

#endif
