/* Copying another thread's registers and stack, so that it can be unwound at leisure.
 *
 * Note [Capturing a thread]
 * A signal would cut a sleep, a poll or a timed wait short, and so change the program. The kernel
 * tells where a blocked thread is without one, though not its frame pointer, for want of which its
 * stack may end early. Only a thread that is running, or in a wait that the kernel restarts, is
 * interrupted. The handler just copies: an unwinder may need a lock that the thread holds. */
#ifndef PROFILING_STALL_CAPTURE_H
#define PROFILING_STALL_CAPTURE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/macros.h"

#define RSCI_CAPTURED_STACK_BYTES (256 * RSCI_KIB)

/* As DWARF numbers them. */
enum {
#if defined(__x86_64__)
    RSCI_FP_REGISTER = 6,
    RSCI_SP_REGISTER = 7,
    RSCI_LINK_REGISTER = 16,
#else
    RSCI_FP_REGISTER = 29,
    RSCI_LINK_REGISTER = 30,
    RSCI_SP_REGISTER = 31,
#endif
};

struct rsci_capture {
    uint64_t pc;
    uint64_t sp;
    uint64_t fp; /* these two are 0 if they are not known */
    uint64_t link_register;
    size_t stack_bytes;
    char stack[RSCI_CAPTURED_STACK_BYTES]; /* from sp upwards */
};

enum rsci_thread_state {
    RSCI_THREAD_UNSEEN,
    RSCI_THREAD_RUNNING,
    RSCI_THREAD_IN_RESTARTED_WAIT,
    RSCI_THREAD_IN_OTHER_WAIT,
};

/* `memory` is /proc/self/mem, which fails where a plain read would crash. The capture is made if
 * the thread is in a wait. */
enum rsci_thread_state rsci_capture_quietly(pid_t thread, int memory, struct rsci_capture *capture);
/* False if the program has a use for the signal, or the thread did not take it in time. */
bool rsci_capture_by_signal(pid_t thread, int memory, int64_t deadline_ns,
                            struct rsci_capture *capture);

#endif
