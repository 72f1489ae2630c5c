/* Who was last at each barrier, and how its triggers spread. */
#ifndef TOOLS_ANALYSIS_BARRIERS_H
#define TOOLS_ANALYSIS_BARRIERS_H

#include "tools/analysis/totals.h"

struct rsci_last_arriver {
    struct rsci_barrier_late_record late;
    struct rsci_barrier_account *barrier;
    struct rsci_last_arriver *next;
};

struct rsci_barrier_account {
    uint64_t handle;
    const char *name; /* NULL, like the next five, if its owner's record was not read */
    uint32_t owner;
    uint64_t generations;
    uint64_t measured;
    uint64_t spread_ns;
    uint64_t longest_spread_ns;

    uint64_t notices;
    uint64_t delay_ns;
    uint64_t longest_delay_ns;
    uint32_t longest_delay_node;

    struct rsci_last_arriver *arrivers;    /* most often last first */
    const struct rsci_last_arriver *worst; /* the one with the longest lead */
};

struct rsci_unfinished_generation {
    const struct rsci_barrier_account *barrier;
    uint64_t generation;
    uint64_t missing_arrivals;
    size_t absent_count;
    uint64_t absent_nodes[];
};

struct rsci_barriers_report {
    struct rsci_table barriers;   /* of struct rsci_barrier_account, widest total spread first */
    struct rsci_table arrivers;   /* of struct rsci_last_arriver */
    struct rsci_table unfinished; /* of struct rsci_unfinished_generation */
};

void rsci_barriers_report_init(struct rsci_barriers_report *report, struct rsci_damage *damage);
void rsci_barriers_report_total(struct rsci_barriers_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *record);
void rsci_barriers_report_finish(struct rsci_barriers_report *report);
void rsci_barriers_report_fini(struct rsci_barriers_report *report);

#endif
