/* Watching a peer's process through the kernel. On one host that is surer than the transport:
 * shared memory notices a death only by sending, which it cannot once the peer's queue is full. */
#ifndef NETWORK_PROCESS_H
#define NETWORK_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

struct rsci_process {
    /* Where `id` means this process. All zero if that is unknown. */
    struct rsci_process_scope {
        char boot[40];
        uint64_t pid_space;
        uint64_t host; /* tells apart machines that were cloned from one running image */
    } scope;
    int64_t id;
};

struct rsci_process rsci_process_self(void);

/* Whether the two can watch each other. Both get the same answer. */
bool rsci_processes_are_near(struct rsci_process one, struct rsci_process other);

/* Of one that is near. */
bool rsci_process_is_gone(struct rsci_process process);

#endif
