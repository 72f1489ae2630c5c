/* The nodes that a request is about, and how far each has got in the present round. */
#ifndef PROFILING_GATHER_ROLL_H
#define PROFILING_GATHER_ROLL_H

#include "profiling/gather/query.h"

enum rsci_progress {
    RSCI_DUE,            /* asked through a relay, or not yet */
    RSCI_ASKED_DIRECTLY, /* so asking again would add nothing */
    RSCI_COUNTED,
    RSCI_PASSED_OVER, /* it is not waited for */
    RSCI_TO_REMIND,   /* the same, but it is yet to be sent the query */
};

struct rsci_roll_entry {
    uint64_t rounds_counted; /* as in struct rsci_addressee */
    uint64_t rounds_unheard; /* since a deadline that it missed; 0 once it has been heard from */
    uint32_t node;
    uint8_t progress;
    bool was_queried; /* in any round; then it may have a window to close */
    bool was_silent;  /* at the last deadline; then it is trusted with no slice */
};

struct rsci_roll {
    struct rsci_roll_entry *entries; /* by node */
    uint32_t count;
    uint32_t missing; /* due, or asked directly */
};

/* The request has been checked. Call fini even if it fails. */
RSC_CHECKED rsc_status rsci_roll_init(struct rsci_roll *roll, const rsc_profiler *profiler,
                                      const struct rsc_request *request);
void rsci_roll_fini(struct rsci_roll *roll);

void rsci_roll_begin_round(struct rsci_roll *roll, bool is_last);
/* Sends the query to the nodes that are due: along the tree if that saves messages and is allowed.
 */
void rsci_roll_call(struct rsci_roll *roll, rsc_profiler *profiler, const struct rsci_query *query,
                    bool may_relay);
/* NULL for a node that is not on it. */
struct rsci_roll_entry *rsci_roll_find(const struct rsci_roll *roll, uint64_t node);
/* Counts the part's nodes, or gives false if any of them is counted already. */
bool rsci_roll_count(struct rsci_roll *roll, const struct rsci_part *part);
/* Returns how many were silent, and adds them to `ranges` unless that is NULL. */
uint32_t rsci_roll_end_round(struct rsci_roll *roll, rsc_profiler *profiler, uint64_t round,
                             struct rsci_buffer *ranges);

#define RSCI_EACH_NODE_OF_PART(node, part)                                                \
    for (uint64_t node##_range = 0; node##_range < (part)->header.ranges; node##_range++) \
        for (uint64_t node = rsci_part_range(part, node##_range).first,                   \
                      node##_end = node + rsci_part_range(part, node##_range).count;      \
             node < node##_end; node++)

#endif
