/* A node's running totals: of each record that a later one replaces, the latest. */
#ifndef TOOLS_ANALYSIS_TOTALS_H
#define TOOLS_ANALYSIS_TOTALS_H

#include "tools/analysis/axis.h"

/* What an analysis sees of the node that is being read. */
struct rsci_totals {
    struct rsci_run *run;
    const struct rsci_axis *axis;
    const struct rsci_node_log *log;
    struct rsci_table latest;
};

/* Sees each total as it changes. `before` is NULL the first time. */
typedef void (*rsci_change_visitor)(void *context, const struct rsci_totals *totals,
                                    const struct rsci_record *before,
                                    const struct rsci_record *now);

/* `visit` may be NULL. */
void rsci_totals_read(struct rsci_totals *totals, struct rsci_run *run,
                      const struct rsci_axis *axis, const struct rsci_node_log *log,
                      rsci_change_visitor visit, void *context);
void rsci_totals_fini(struct rsci_totals *totals);

/* For a visitor: when the time over which a total changed began, and by how much a field grew. */
int64_t rsci_change_start(const struct rsci_totals *totals, const struct rsci_record *before,
                          const struct rsci_record *now);
#define RSCI_GROWTH(before, now, field) \
    ((double)(now)->field - ((before) ? (double)(before)->field : 0))

/* For index from 0 up to latest.count. */
const struct rsci_record *rsci_totals_at(const struct rsci_totals *totals, size_t index);
/* NULL if it was lost. */
const struct rsci_thread_record *rsci_totals_thread(const struct rsci_totals *totals,
                                                    uint64_t thread);
/* An enum rsc_role, or 0 if the thread's record was lost. */
uint64_t rsci_totals_role(const struct rsci_totals *totals, uint64_t thread);

#define RSCI_LATE_BIN 2.5 /* times its usual width */

/* For two records of a thread's time: whether the bin between them is so wide that the monitor did
 * not run. After a change of level, a wide bin may be no more than that. */
bool rsci_bin_was_late(const struct rsci_totals *totals, const struct rsci_record *before,
                       const struct rsci_record *now);

#endif
