/* How long a thread has waited for a core, from the kernel's scheduler statistics. */
#ifndef PROFILING_RECORD_RUN_DELAY_H
#define PROFILING_RECORD_RUN_DELAY_H

#include <stdint.h>

struct rsci_run_delay {
    int fd; /* -1 if no thread is bound, or the kernel keeps no statistics */
    uint64_t total_ns;
};

void rsci_run_delay_bind(struct rsci_run_delay *delay);
void rsci_run_delay_unbind(struct rsci_run_delay *delay);
/* The growth since the last call. Costs about a microsecond. */
uint64_t rsci_run_delay_take(struct rsci_run_delay *delay);

#endif
