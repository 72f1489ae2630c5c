#include "tools/export/legion/ids.h"

#include "tools/load/handles.h"

enum {
    GENERATION_BITS = 20,
    EVENT_TAG_SHIFT = 63,
    EVENT_NODE_SHIFT = 47,
    MOST_EVENTS = (1 << (EVENT_NODE_SHIFT - GENERATION_BITS)) - 1,
    BARRIER_TAG = 2,
    BARRIER_TAG_SHIFT = 60,
    BARRIER_NODE_SHIFT = 44,

    PROCESSOR_TAG = 0x1d,
    MEMORY_TAG = 0x1e,
    RESOURCE_TAG_SHIFT = 56,
    RESOURCE_NODE_SHIFT = 40,
    FIRST_OWN_ROW = 2048,
    SPARE_MEMORY = 255,

    FIRST_KIND = 100000 /* past Legion's own, some of which have fixed colours */
};

enum subject {
    EVENT,
    INSTANCE,
    MEMORY,
    PROCESSOR
};

struct renaming {
    uint64_t id;
    bool is_taken;
};

void rsci_legion_ids_init(struct rsci_legion_ids *ids, struct rsci_damage *damage)
{
    *ids = (struct rsci_legion_ids){.renamed = RSCI_TABLE("instances and generations", damage)};
}

/* Legion numbers its operations from 1, and its tasks from 0, 2^20 and, for libraries, 2^30. */
void rsci_legion_ids_avoid_legion(struct rsci_legion_ids *ids)
{
    ids->operations = UINT64_C(1000000000000000);
    ids->kinds = UINT32_C(4000000000);
}

void rsci_legion_ids_fini(struct rsci_legion_ids *ids)
{
    rsci_table_fini(&ids->renamed);
}

void rsci_legion_ids_enter(struct rsci_legion_ids *ids, uint32_t node)
{
    ids->node = node;
    ids->events_of_node = 0;
    ids->rows_of_node = 0;
}

static struct renaming *renaming_of(struct rsci_legion_ids *ids, enum subject subject,
                                    uint64_t handle)
{
    return rsci_table_row(&ids->renamed, RSCI_KEY(subject, handle), sizeof(struct renaming));
}

uint64_t rsci_legion_node_event(uint32_t node)
{
    return (uint64_t)1 << EVENT_TAG_SHIFT | (uint64_t)(uint16_t)node << EVENT_NODE_SHIFT;
}

uint64_t rsci_legion_new_event(struct rsci_legion_ids *ids)
{
    if (ids->events_of_node < MOST_EVENTS)
        ids->events_of_node++;
    else
        ids->ran_out = true;
    return rsci_legion_node_event(ids->node) | (uint64_t)ids->events_of_node << GENERATION_BITS;
}

uint64_t rsci_legion_new_operation(struct rsci_legion_ids *ids)
{
    return ++ids->operations;
}

uint32_t rsci_legion_new_kind(struct rsci_legion_ids *ids)
{
    return FIRST_KIND + ids->kinds++;
}

static uint64_t resource(uint64_t tag, uint64_t node, uint64_t index)
{
    return tag << RESOURCE_TAG_SHIFT | node << RESOURCE_NODE_SHIFT | index;
}

uint64_t rsci_legion_new_row(struct rsci_legion_ids *ids, uint64_t processor)
{
    uint64_t first = resource(PROCESSOR_TAG, ids->node, 0);
    struct renaming *renaming =
        processor - first < FIRST_OWN_ROW ? renaming_of(ids, PROCESSOR, processor) : NULL;
    if (!renaming || renaming->is_taken)
        return first + FIRST_OWN_ROW + ids->rows_of_node++;
    renaming->is_taken = true;
    return processor;
}

bool rsci_legion_is_barrier(uint64_t id)
{
    return id >> BARRIER_TAG_SHIFT == BARRIER_TAG;
}

/* The table is full long before the index is. */
static uint64_t new_barrier(struct rsci_legion_ids *ids, uint64_t node)
{
    return (uint64_t)BARRIER_TAG << BARRIER_TAG_SHIFT | node << BARRIER_NODE_SHIFT |
           (uint64_t)ids->barriers++ << GENERATION_BITS | 1;
}

uint64_t rsci_legion_event(struct rsci_legion_ids *ids, uint64_t event)
{
    bool looks_like_ours = event >> EVENT_TAG_SHIFT && event % (1U << GENERATION_BITS) == 0;
    if (!rsci_legion_is_barrier(event) && !looks_like_ours)
        return event;
    struct renaming *renaming = renaming_of(ids, EVENT, event);
    if (!renaming)
        return rsci_legion_new_event(ids);
    if (!renaming->id)
        renaming->id = looks_like_ours ? rsci_legion_new_event(ids)
                                       : new_barrier(ids, rsci_handle_maker(event));
    return renaming->id;
}

uint64_t rsci_legion_instance(struct rsci_legion_ids *ids, uint64_t instance)
{
    struct renaming *renaming = renaming_of(ids, INSTANCE, instance);
    if (renaming && !renaming->id)
        renaming->id = rsci_legion_new_event(ids);
    return renaming ? renaming->id : 0;
}

uint64_t rsci_legion_new_instance(struct rsci_legion_ids *ids, uint64_t instance)
{
    struct renaming *renaming = renaming_of(ids, INSTANCE, instance);
    if (!renaming || renaming->is_taken)
        return rsci_legion_new_event(ids);
    renaming->is_taken = true;
    return rsci_legion_instance(ids, instance);
}

uint64_t rsci_legion_spare_memory(const struct rsci_legion_ids *ids)
{
    return resource(MEMORY_TAG, ids->node, SPARE_MEMORY);
}

uint32_t rsci_legion_memory_node(uint64_t id)
{
    return (uint16_t)(id >> RESOURCE_NODE_SHIFT);
}

uint64_t rsci_legion_memory(struct rsci_legion_ids *ids, uint64_t memory)
{
    if (memory - resource(MEMORY_TAG, rsci_legion_memory_node(memory), 0) < SPARE_MEMORY)
        return memory;
    struct renaming *renaming = memory ? renaming_of(ids, MEMORY, memory) : NULL;
    if (renaming && !renaming->id)
        renaming->id = rsci_legion_spare_memory(ids) + ids->renamed.count;
    return renaming ? renaming->id : rsci_legion_spare_memory(ids);
}
