/* What the launcher knows, through PMIx: who we are, and how to reach the others. */
#ifndef NETWORK_LAUNCHER_H
#define NETWORK_LAUNCHER_H

#include <stdatomic.h>

#include <rscope/common.h>

#include "base/buffer.h"
#include "network/process.h"

struct rsci_launcher {
    uint32_t node;
    uint32_t nodes;
    uint32_t local_rank; /* among the nodes on this host */
    uint32_t local_nodes;
    struct rsci_process process;
    bool joined;
    char job[256];
    _Atomic int fence; /* PMIx's thread releases the result, and the waiter acquires it */
};

/* Without a launcher this is the only node, and none of the calls below may be made. */
RSC_CHECKED rsc_status rsci_launcher_join(struct rsci_launcher *launcher);
void rsci_launcher_leave(struct rsci_launcher *launcher);

/* What is published before a fence can be looked up after it. */
RSC_CHECKED rsc_status rsci_launcher_publish(const char *key, struct rsc_bytes value);
RSC_CHECKED rsc_status rsci_launcher_lookup(const struct rsci_launcher *launcher, uint32_t node,
                                            const char *key, struct rsci_buffer *value);

/* After a fence. Whether that node's process can be watched from this one. */
bool rsci_launcher_is_near(const struct rsci_launcher *launcher, uint32_t node,
                           struct rsci_process *process);

/* Waits for all nodes, calling `meanwhile` again and again. */
RSC_CHECKED rsc_status rsci_launcher_fence(struct rsci_launcher *launcher,
                                           void (*meanwhile)(void *context), void *context);

#endif
