/* For how long each node had messages on their way over its slowest link. No probe times that, so
 * it is estimated from the messages' ages. */
#ifndef TOOLS_ANALYSIS_TRANSIT_H
#define TOOLS_ANALYSIS_TRANSIT_H

#include "tools/analysis/totals.h"

/* Of the slots in which the link's messages took long on average. */
struct rsci_transit {
    uint32_t source;
    uint32_t target;
    const char *what; /* the kind with most bytes; may be NULL */
    double what_share;
    uint64_t mean_age_ns;
    uint64_t peak_backlog_bytes;
    double busy_ns[RSCI_AXIS_SLOTS]; /* for which some message was on its way */
};

struct rsci_transit_report {
    struct rsci_table slowest; /* of struct rsci_transit, by source */
    struct rsci_table links;   /* these two, of the node that is being read */
    double ages_ns[RSCI_AXIS_SLOTS];
};

void rsci_transit_report_init(struct rsci_transit_report *report, struct rsci_damage *damage);
void rsci_transit_report_change(struct rsci_transit_report *report,
                                const struct rsci_totals *totals, const struct rsci_record *before,
                                const struct rsci_record *now);
/* Once a node has been read. */
void rsci_transit_report_node(struct rsci_transit_report *report, const struct rsci_totals *totals);
void rsci_transit_report_fini(struct rsci_transit_report *report);

#endif
