/* The time since a task, copy or generation last completed, on one node or on any. */
#ifndef TOOLS_LOAD_STANDSTILL_H
#define TOOLS_LOAD_STANDSTILL_H

#include "profiling/log/decode.h"

/* All zero is that of no node. */
struct rsci_standstill {
    uint32_t nodes;
    bool is_untold; /* some node's host does not count completions */
    int64_t since;
    int64_t until; /* the latest pulse */
};

struct rsci_standstill rsci_standstill_of(const struct rsci_pulse_record *pulse);
/* `job_time` is that of the node's pulse. */
void rsci_standstill_add(struct rsci_standstill *job, struct rsci_standstill node,
                         int64_t job_time);
/* RSCI_ABSENT if it is not known. */
int64_t rsci_stalled_ns(const struct rsci_standstill *standstill);

#endif
