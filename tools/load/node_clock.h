/* One node's clock as its log describes it: from local time to job time. */
#ifndef TOOLS_LOAD_NODE_CLOCK_H
#define TOOLS_LOAD_NODE_CLOCK_H

#include "profiling/log/records.h"
#include "tools/load/memory.h"

/* Job time and the wall clock at one moment. */
struct rsci_wall_mark {
    int64_t time;
    int64_t unix_ns; /* 0 if there is none */
};

/* All zero leaves local time as it is. */
struct rsci_node_clock {
    struct rsci_buffer corrections; /* by time */
    struct rsci_buffer lifts;       /* see Note [Lifts]; the first lifts_in_force are by time */
    size_t lifts_in_force;
    uint64_t steps;
    struct rsci_wall_mark first_mark;
    struct rsci_wall_mark last_mark;
};

void rsci_node_clock_fini(struct rsci_node_clock *clock);

/* In the log's order. */
void rsci_node_clock_note(struct rsci_node_clock *clock, const struct rsci_clock_record *record,
                          struct rsci_allowance *allowance);
/* From the next settling on, job times from `from` up to `to` become `to`. */
void rsci_node_clock_add_lift(struct rsci_node_clock *clock, int64_t from, int64_t to,
                              struct rsci_allowance *allowance);
/* After the last of either. Returns whether there were new lifts. */
bool rsci_node_clock_settle(struct rsci_node_clock *clock);

/* Job time as the node itself would have told it. These results are within RSCI_FARTHEST_NS. */
int64_t rsci_node_clock_corrected(const struct rsci_node_clock *clock, int64_t local);
int64_t rsci_node_clock_lifted(const struct rsci_node_clock *clock, int64_t corrected);
/* No local time from `local` on has an earlier job time, though a step may set the clock back. */
int64_t rsci_node_clock_least_from(const struct rsci_node_clock *clock, int64_t local);

#endif
