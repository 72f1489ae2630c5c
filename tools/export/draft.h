/* A private, hidden directory for work in progress. It goes with all that is in it, also when a
 * signal or exit() ends the command. There is one at a time. */
#ifndef TOOLS_EXPORT_DRAFT_H
#define TOOLS_EXPORT_DRAFT_H

#include <pthread.h>
#include <signal.h>

#include <rscope/common.h>

struct rsci_draft {
    char *path;
    /* Hold it to make or move a file there, so that a signal finds that step done or not begun. */
    pthread_mutex_t lock;
    pthread_t sweeper;
    sigset_t signals;
    sigset_t blocked_before;
};

/* Says why if it fails. The struct must not move. */
RSC_CHECKED rsc_status rsci_draft_init(struct rsci_draft *draft, const char *parent);
void rsci_draft_fini(struct rsci_draft *draft);

#endif
