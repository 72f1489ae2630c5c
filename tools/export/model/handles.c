#include "tools/export/model/handles.h"

#include "base/hash.h"

enum {
    NODE_BITS = 16,
    GENERATION_BITS = 20,
    MADE_UP_EVENT_BITS = 43, /* of 47; those above are MADE_UP_MARK */
    MADE_UP_MARK = 0xb
};

/* The node follows the tag. */
static const struct layout {
    uint64_t tag;
    unsigned tag_shift;
} layouts[] = {{1, 63}, {1, 62}, {2, 60}, {0x1d, 56}, {0x1e, 56}};

enum {
    EVENT,
    INSTANCE,
    BARRIER,
    PROCESSOR,
    MEMORY
};

static uint32_t node_in(struct layout layout, uint64_t handle)
{
    if (handle >> layout.tag_shift != layout.tag)
        return RSCI_NO_NODE;
    return (uint16_t)(handle >> (layout.tag_shift - NODE_BITS));
}

static uint64_t handle_of(struct layout layout, uint32_t node, uint64_t rest)
{
    return layout.tag << layout.tag_shift | (uint64_t)node << (layout.tag_shift - NODE_BITS) | rest;
}

uint64_t rsci_site_handle(const struct rsci_site *site, uint64_t handle)
{
    if (site->first_node == 0 || handle == 0)
        return handle;
    for (size_t i = 0; i < RSCI_COUNT_OF(layouts); i++) {
        if (node_in(layouts[i], handle) >= site->run->node_count)
            continue;
        uint64_t step = (uint64_t)site->first_node << (layouts[i].tag_shift - NODE_BITS);
        return handle + step + (i == INSTANCE ? step >> NODE_BITS : 0); /* and its creator */
    }
    /* It names no node, so the run is mixed in. A generation can still be added to its barrier. */
    uint64_t salt = rsci_hash_number(site->run_index) >> NODE_BITS >> GENERATION_BITS;
    uint64_t salted = handle + (salt << GENERATION_BITS);
    return salted ? salted : handle;
}

uint32_t rsci_processor_node(uint64_t processor)
{
    return node_in(layouts[PROCESSOR], processor);
}

uint32_t rsci_memory_node(uint64_t memory)
{
    return node_in(layouts[MEMORY], memory);
}

/* Its generation is never 0. */
uint64_t rsci_made_up_event(uint32_t node, uint64_t serial)
{
    uint64_t generations = ((uint64_t)1 << GENERATION_BITS) - 1;
    uint64_t number = (serial / generations << GENERATION_BITS) + serial % generations + 1;
    return handle_of(layouts[EVENT], node, (uint64_t)MADE_UP_MARK << MADE_UP_EVENT_BITS | number);
}

uint64_t rsci_made_up_processor(uint32_t node, uint32_t index)
{
    return handle_of(layouts[PROCESSOR], node, index);
}
