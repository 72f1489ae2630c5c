/* The application's own regions and counters, joined over all nodes by name. */
#ifndef TOOLS_ANALYSIS_ANNOTATIONS_H
#define TOOLS_ANALYSIS_ANNOTATIONS_H

#include "tools/analysis/totals.h"

struct rsci_region_cost {
    const char *name;
    const char *inside; /* NULL if it is outermost */
    uint64_t count;
    uint64_t total_ns;
    uint64_t longest_ns;
};

struct rsci_counter_sum {
    const char *name;
    int64_t value; /* each node's last, summed */
    uint64_t nodes;
};

/* Adds a node's value to a table of those. The name is interned. */
void rsci_counter_sums_add(struct rsci_table *counters, const char *name, int64_t value);

struct rsci_annotations_report {
    struct rsci_table regions;  /* of struct rsci_region_cost; once finished, longest first */
    struct rsci_table counters; /* of struct rsci_counter_sum */
};

void rsci_annotations_report_init(struct rsci_annotations_report *report,
                                  struct rsci_damage *damage);
void rsci_annotations_report_total(struct rsci_annotations_report *report,
                                   const struct rsci_totals *totals,
                                   const struct rsci_record *record);
void rsci_annotations_report_finish(struct rsci_annotations_report *report);
void rsci_annotations_report_fini(struct rsci_annotations_report *report);

#endif
