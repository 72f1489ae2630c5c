/* Who sent how much to whom, and the ledger of the messages that were not seen to the end. */
#ifndef TOOLS_ANALYSIS_LINKS_H
#define TOOLS_ANALYSIS_LINKS_H

#include "tools/analysis/network.h"

/* In a larger job, each row and column stands for a block of neighbouring nodes. */
#define RSCI_MATRIX_SIDE 64

struct rsci_matrix_cell {
    struct rsci_volume sent;
    uint64_t congested_ns;
};

/* Messages of one kind on one link, some of which the sender never saw acknowledged. */
struct rsci_open_flow {
    uint64_t source;
    uint64_t target;
    const char *kind;
    uint64_t queued; /* how many reached each stage */
    uint64_t sent;
    uint64_t received;
    uint64_t handled;
    bool is_target_known; /* if not, the last two are what the sender knew to have been handled */
    uint64_t unhandled;
};

struct rsci_links_report {
    uint32_t block; /* of nodes */
    uint32_t side;
    struct rsci_matrix_cell *cells; /* a row for each source */
    struct rsci_table flows; /* of struct rsci_open_flow; once finished, most unhandled first */
    size_t unhandled_flows;
};

void rsci_links_report_init(struct rsci_links_report *report, struct rsci_run *run);
void rsci_links_report_total(struct rsci_links_report *report, const struct rsci_totals *totals,
                             const struct rsci_record *record);
/* Reads the targets of open flows again, since holding every link's count would take too much. */
void rsci_links_report_finish(struct rsci_links_report *report, struct rsci_run *run,
                              const struct rsci_axis *axis);
void rsci_links_report_fini(struct rsci_links_report *report);

/* Whether a node's log reaches the end, and had the level that a figure in its row needs. */
bool rsci_links_are_whole(const struct rsci_run *run, uint32_t source, enum rsc_level level);

static inline struct rsci_matrix_cell *rsci_matrix_at(const struct rsci_links_report *report,
                                                      size_t row, size_t column)
{
    return &report->cells[row * report->side + column];
}

#endif
