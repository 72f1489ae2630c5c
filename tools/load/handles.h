/* The node that made an event or a barrier. Realm puts it in the handle, and so does our runtime.
 */
#ifndef TOOLS_LOAD_HANDLES_H
#define TOOLS_LOAD_HANDLES_H

#include <rscope/host.h>

/* RSC_MAX_NODES if the handle is laid out in another way. */
static inline uint32_t rsci_handle_maker(uint64_t handle)
{
    enum {
        EVENT_TAG = 1,
        EVENT_TAG_SHIFT = 63,
        BARRIER_TAG = 2,
        BARRIER_TAG_SHIFT = 60,
        NODE_BITS = 16 /* they follow the tag */
    };
    if (handle >> EVENT_TAG_SHIFT == EVENT_TAG)
        return (uint16_t)(handle >> (EVENT_TAG_SHIFT - NODE_BITS));
    if (handle >> BARRIER_TAG_SHIFT == BARRIER_TAG)
        return (uint16_t)(handle >> (BARRIER_TAG_SHIFT - NODE_BITS));
    return RSC_MAX_NODES;
}

#endif
