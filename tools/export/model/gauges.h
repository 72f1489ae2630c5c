/* A node's figures over time, from its totals: busy shares, ready tasks, traffic, backlog, memory
 * in use, and the application's counters. */
#ifndef TOOLS_EXPORT_MODEL_GAUGES_H
#define TOOLS_EXPORT_MODEL_GAUGES_H

#include "tools/export/model/threads.h"

void rsci_gauges_begin(struct rsci_reading *reading);
/* Traffic, a link, a memory or a counter, as it is in the log. */
void rsci_gauges_read(struct rsci_reading *reading, const struct rsci_record *local);
void rsci_gauges_add_bin(struct rsci_reading *reading, struct rsci_thread *thread, int64_t started,
                         int64_t ended, uint64_t busy_ns);
void rsci_gauges_end(struct rsci_reading *reading);

#endif
