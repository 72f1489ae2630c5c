/* What the run is, as this node saw it start. */
#ifndef PROFILING_MONITOR_METADATA_H
#define PROFILING_MONITOR_METADATA_H

#include <limits.h>
#include <stdint.h>

struct rsci_metadata {
    const char *program;
    char command[4096];
    char host[HOST_NAME_MAX + 1];
    int64_t started_unix_ns; /* the wall clock at local time 0 */
};

void rsci_metadata_init(struct rsci_metadata *metadata, uint64_t now);

#endif
