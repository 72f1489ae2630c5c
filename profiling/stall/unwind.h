/* Unwinding the captured stacks of this process's threads, with libdw. libunwind's own-process
 * interface reads live memory, which a thread that ends takes away. */
#ifndef PROFILING_STALL_UNWIND_H
#define PROFILING_STALL_UNWIND_H

#include "profiling/stall/capture.h"

#define RSCI_MOST_THREAD_FRAMES 48

struct rsci_unwinder {
    struct Dwfl *binaries;
    const struct rsci_capture *capture;
};

struct rsci_unwound {
    uint64_t addresses[RSCI_MOST_THREAD_FRAMES]; /* innermost first, each as if to return to */
    size_t count;
    bool is_whole;
};

/* The struct must not move. Call fini either way. */
bool rsci_unwinder_init(struct rsci_unwinder *unwinder);
void rsci_unwinder_fini(struct rsci_unwinder *unwinder);

struct rsci_unwound rsci_unwind(struct rsci_unwinder *unwinder, const struct rsci_capture *capture);

#endif
