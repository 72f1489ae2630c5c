/* What a node is to measure for a request. It holds no pointer, so it can travel. */
#ifndef PROFILING_WINDOW_PLAN_H
#define PROFILING_WINDOW_PLAN_H

#include "profiling/request/layout.h"

#define RSCI_MOST_TOP 4096

/* The fields are those of struct rsc_request, with the defaults filled in. */
struct rsci_plan {
    rsci_measurement_set wanted;
    uint64_t window_ns;
    uint64_t timeout_ns;
    uint32_t window;
    uint32_t level;
    uint32_t top;
    uint32_t per_node;
    uint64_t bytes_per_record_table;
};

/* The request has been checked. */
struct rsci_plan rsci_plan_of(const struct rsc_request *request, rsci_measurement_set wanted);
/* For one that came from another node. */
bool rsci_plan_is_sound(const struct rsci_plan *plan);

static inline bool rsci_plan_is_for_set(const struct rsci_plan *plan)
{
    return plan->wanted & rsci_measurements_of(RSCI_OF_SET);
}

static inline rsci_measurement_set rsci_plan_of_each_node(const struct rsci_plan *plan)
{
    return plan->wanted & rsci_measurements_of(RSCI_OF_NODE);
}

/* The level that one of its measurements needs, and the most rows that an answer may have of it. */
enum rsc_level rsci_plan_level(const struct rsci_plan *plan, enum rsci_slot slot);
size_t rsci_plan_most_rows(const struct rsci_plan *plan, enum rsci_slot slot);

#endif
