#include "tools/live/memory_log.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/load/memory.h"

void rsci_memory_log_init(struct rsci_memory_log *log, struct rsc_bytes chunks)
{
    log->fd = memfd_create("chunks", MFD_CLOEXEC);
    if (log->fd < 0 || write(log->fd, chunks.data, chunks.size) != (ssize_t)chunks.size)
        rsci_out_of_memory();
    snprintf(log->path, sizeof log->path, "/proc/self/fd/%d", log->fd);
}

void rsci_memory_log_fini(struct rsci_memory_log *log)
{
    close(log->fd);
}
