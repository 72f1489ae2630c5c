#include "profiling/window/plan.h"

#include "base/macros.h"
#include "profiling/request/request.h"

#define DEFAULT_RECORD_BYTES RSCI_MIB

enum {
    DEFAULT_TOP = 8
};

struct rsci_plan rsci_plan_of(const struct rsc_request *request, rsci_measurement_set wanted)
{
    uint64_t record_bytes = request->record_bytes ? request->record_bytes : DEFAULT_RECORD_BYTES;
    unsigned record_tables = rsci_set_count(wanted & rsci_record_measurements());
    return (struct rsci_plan){
        .wanted = wanted,
        .window_ns = request->window_ns,
        .timeout_ns = request->timeout_ns ? request->timeout_ns : RSCI_DEFAULT_TIMEOUT_NS,
        .window = request->window,
        .level = request->record_level ? request->record_level : RSC_LEVEL_TRACE,
        .top = request->top ? request->top : DEFAULT_TOP,
        .per_node = request->flags & RSC_PER_NODE,
        .bytes_per_record_table = record_bytes / RSCI_MAX(record_tables, 1),
    };
}

bool rsci_plan_is_sound(const struct rsci_plan *plan)
{
    rsci_measurement_set rest = plan->wanted & ~rsci_measurements_of(RSCI_OF_NODE);
    bool has_records = plan->wanted & rsci_record_measurements();
    return rsci_plan_of_each_node(plan) != 0 &&
           (rest == 0 || rest == rsci_measurements_of(RSCI_OF_SET)) &&
           plan->window <= RSC_WINDOW_EVERY && plan->window_ns <= RSCI_LONGEST_WAIT_NS &&
           plan->timeout_ns <= RSCI_LONGEST_WAIT_NS &&
           !(has_records && plan->window == RSC_WINDOW_SO_FAR) &&
           (plan->level == RSC_LEVEL_SAMPLED || plan->level == RSC_LEVEL_TRACE) &&
           plan->top <= RSCI_MOST_TOP && plan->bytes_per_record_table <= RSC_MAX_TABLE_BYTES;
}

enum rsc_level rsci_plan_level(const struct rsci_plan *plan, enum rsci_slot slot)
{
    const struct rsci_layout *layout = &rsci_layouts[slot];
    return layout->shape == RSCI_ITEMS ? (enum rsc_level)plan->level : layout->needs;
}

size_t rsci_plan_most_rows(const struct rsci_plan *plan, enum rsci_slot slot)
{
    enum rsci_shape shape = rsci_layouts[slot].shape;
    if (shape == RSCI_LISTED && rsci_plan_is_for_set(plan) && !plan->per_node)
        return plan->top;
    uint64_t bytes = shape == RSCI_ITEMS ? plan->bytes_per_record_table : RSC_MAX_TABLE_BYTES;
    return bytes / rsci_measurements[slot].row_bytes;
}
