/* How long the calling thread has waited for a core, from the kernel's scheduler statistics. A
 * processor passes from thread to thread, so the last few that used it are remembered. */
#ifndef PROFILING_RECORD_RUN_DELAY_H
#define PROFILING_RECORD_RUN_DELAY_H

#include <stdbool.h>
#include <stdint.h>

#define RSCI_REMEMBERED_THREADS 4

/* All zero measures nothing. */
struct rsci_run_delay {
    bool is_bound;
    struct rsci_thread_delay {
        uint64_t os_thread; /* 0 if the place is free */
        int fd;
        uint64_t total_ns;
    } threads[RSCI_REMEMBERED_THREADS]; /* the latest first */
};

/* False if the kernel keeps no statistics. */
bool rsci_run_delay_bind(struct rsci_run_delay *delay);
void rsci_run_delay_unbind(struct rsci_run_delay *delay);
/* The growth since this thread's last call, or 0 on its first. Costs about a microsecond. */
uint64_t rsci_run_delay_take(struct rsci_run_delay *delay);

#endif
