/* Reads what has been added to a run's logs since last time. One file is open at a time, and files
 * may come and go. A long log is read from near its end, and before that only for missing names. */
#ifndef TOOLS_TOP_FOLLOWER_H
#define TOOLS_TOP_FOLLOWER_H

#include "tools/top/history.h"

#define RSCI_FOLLOWER_BUDGET_BYTES (8 * RSCI_MIB)

/* Set the first three, and zero the rest. */
struct rsci_follower {
    const char *path; /* a directory, or one log */
    uint64_t run_id;
    uint64_t budget_bytes;    /* for all files; where more is new, only the end is read */
    struct rsci_buffer files; /* by name */
};

/* `node` is the only one to follow, or RSCI_NO_NODE for all. */
void rsci_follower_read(struct rsci_follower *follower, uint32_t node,
                        struct rsci_history *history);
void rsci_follower_fini(struct rsci_follower *follower);

#endif
