/* One node's clock as its log describes it: from local time to job time. */
#ifndef TOOLS_LOAD_NODE_CLOCK_H
#define TOOLS_LOAD_NODE_CLOCK_H

#include "profiling/log/records.h"
#include "tools/load/lifts.h"

/* Job time and the wall clock at one moment. */
struct rsci_wall_mark {
    int64_t time;
    int64_t unix_ns; /* 0 if there is none */
};

/* All zero leaves local time as it is. */
struct rsci_node_clock {
    struct rsci_buffer corrections; /* by time */
    struct rsci_lifts lifts;        /* of corrected times */
    uint64_t steps;
    struct rsci_wall_mark first_mark;
    struct rsci_wall_mark last_mark;
};

void rsci_node_clock_fini(struct rsci_node_clock *clock);

/* In the log's order. */
void rsci_node_clock_note(struct rsci_node_clock *clock, const struct rsci_clock_record *record,
                          struct rsci_allowance *allowance);
/* After the last of those. */
void rsci_node_clock_settle(struct rsci_node_clock *clock);

/* Job time as the node itself would have told it. These results are within RSCI_FARTHEST_NS. */
int64_t rsci_node_clock_corrected(const struct rsci_node_clock *clock, int64_t local);
/* The same for each of a record's times. If job time jumped back in the middle of the item, so that
 * they would change places, they all keep their local distance from its end. */
struct rsci_record rsci_node_clock_corrected_record(const struct rsci_node_clock *clock,
                                                    const struct rsci_record *local);
/* Whether job time has jumped back, and is passing through times that it has had before. */
bool rsci_node_clock_repeats(const struct rsci_node_clock *clock, int64_t local);
/* No local time from `local` on has an earlier job time, though a step may set the clock back. */
int64_t rsci_node_clock_least_from(const struct rsci_node_clock *clock, int64_t local);

#endif
