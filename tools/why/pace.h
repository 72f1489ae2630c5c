/* The pulses of the nodes that were heard, as one. */
#ifndef TOOLS_WHY_PACE_H
#define TOOLS_WHY_PACE_H

#include "tools/why/hearing.h"

/* Over each node's own window. */
struct rsci_rate {
    bool is_told; /* by any node */
    uint64_t count;
    double per_second;
};

struct rsci_pace {
    uint32_t nodes;
    bool tells_completions; /* every node does */
    bool tells_messages;    /* in flight */
    bool tells_blocked;

    uint64_t window_ns; /* the longest */
    struct rsci_rate operations;
    struct rsci_rate generations;
    struct rsci_rate messages;
    struct rsci_rate work_items;
    uint64_t processor_busy_ns;
    uint64_t processor_wall_ns; /* 0 where the domain is off */
    uint64_t in_flight_before;

    /* At the last pulse. */
    uint64_t completed;
    uint64_t running; /* or ready */
    uint64_t working;
    uint64_t in_flight;
    uint64_t blocked;
    uint64_t stalled_ns;
    uint64_t still_ns;
    uint64_t settled_ns;
    uint64_t rhythm_ns; /* of the node that completed something last */
};

struct rsci_pace rsci_pace_of(const struct rsci_hearing *hearing);

static inline bool rsci_pace_has_rates(const struct rsci_pace *pace)
{
    return pace->operations.is_told || pace->messages.is_told || pace->work_items.is_told;
}

static inline uint64_t rsci_window_ns(const struct rsci_statement *statement)
{
    return (uint64_t)RSCI_MAX(statement->last.time - statement->earlier.time, 0);
}

#endif
