/* Chunks that are in memory, under a path at which they can be read as any log is. */
#ifndef TOOLS_LIVE_MEMORY_LOG_H
#define TOOLS_LIVE_MEMORY_LOG_H

#include <rscope/common.h>

struct rsci_memory_log {
    int fd;
    char path[sizeof "/proc/self/fd/2147483647"];
};

/* Copies the chunks. */
void rsci_memory_log_init(struct rsci_memory_log *log, struct rsc_bytes chunks);
void rsci_memory_log_fini(struct rsci_memory_log *log);

#endif
