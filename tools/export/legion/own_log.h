/* What a log that Legion itself wrote says at its start. */
#ifndef TOOLS_EXPORT_LEGION_OWN_LOG_H
#define TOOLS_EXPORT_LEGION_OWN_LOG_H

#include <stdbool.h>
#include <stdint.h>

#include <rscope/profiling.h>

#include "tools/export/legion/readers.h"

struct rsci_legion_own_log {
    char *path; /* the caller's */
    const struct rsci_legion_reader *reader;
    uint32_t node;
    uint32_t node_count;
    uint32_t process;
    uint64_t zero_unix_ns; /* the wall clock when Realm's was 0; or 0 if it does not say */
};

/* Whether it starts as a log for Legion Prof does, compressed or not. */
bool rsci_legion_is_log(const char *path);

/* Fills in the rest from the path. Says why if it fails. */
RSC_CHECKED rsc_status rsci_legion_own_log_read(struct rsci_legion_own_log *log);

#endif
