/* Gets another node's death into the log before this one exits. See rsc_profiler_lost(). */
#ifndef PROFILING_STALL_LOSS_H
#define PROFILING_STALL_LOSS_H

#include <stdatomic.h>

#include "profiling/monitor/monitor.h"

/* The nodes are as in a pulse: 0, or 1 plus the number. */
struct rsci_loss {
    _Atomic uint32_t reported; /* relaxed: the mail orders it */
    struct rsci_mail report;

    /* The monitor's own. */
    struct rsci_timer grace;
    uint32_t logged;
};

#endif
