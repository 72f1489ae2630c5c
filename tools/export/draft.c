#include "tools/export/draft.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/thread.h"
#include "tools/load/memory.h"

#define DISMISSAL SIGUSR1

enum {
    OPEN_DIRECTORIES = 4
};

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_all(const struct rsci_draft *draft)
{
    nftw(draft->path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

/* The command exits on the spot when memory runs out. */
static const struct rsci_draft *open_draft;

__attribute__((destructor)) static void sweep_at_exit(void)
{
    if (open_draft)
        remove_all(open_draft);
}

/* A thread, since a handler may not walk a directory. */
static void *sweep(void *argument)
{
    struct rsci_draft *draft = argument;
    sigset_t awaited = draft->signals;
    sigaddset(&awaited, DISMISSAL);
    int number = DISMISSAL;
    sigwait(&awaited, &number);
    if (number == DISMISSAL)
        return NULL;
    pthread_mutex_lock(&draft->lock);
    remove_all(draft);
    pthread_sigmask(SIG_UNBLOCK, &draft->signals, NULL);
    raise(number);
    return NULL;
}

/* One that is ignored, as under nohup, stays so. */
static void block_fatal_signals(struct rsci_draft *draft)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    sigemptyset(&draft->signals);
    for (size_t i = 0; i < RSCI_COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&draft->signals, fatal[i]);
    }
    sigset_t blocked = draft->signals;
    sigaddset(&blocked, SIGXFSZ); /* so that a write past the limit just fails */
    sigaddset(&blocked, SIGPIPE); /* it ends the command once the draft is gone */
    pthread_sigmask(SIG_BLOCK, &blocked, &draft->blocked_before);
}

static void unblock_signals(const struct rsci_draft *draft)
{
    sigset_t too_large;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &draft->blocked_before, NULL);
}

rsc_status rsci_draft_init(struct rsci_draft *draft, const char *parent)
{
    *draft = (struct rsci_draft){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (asprintf(&draft->path, "%s/.rscope-XXXXXX", parent) < 0)
        rsci_out_of_memory();
    block_fatal_signals(draft);
    rsc_status status = RSC_ERR_SYSTEM;
    if (!mkdtemp(draft->path))
        rsci_warn("cannot write in %s: %s", parent, strerror(errno));
    else if ((status = rsci_thread_start("rscope sweeper", 0, sweep, draft, &draft->sweeper)))
        remove_all(draft);
    if (status != RSC_OK) {
        unblock_signals(draft);
        free(draft->path);
    }
    open_draft = status == RSC_OK ? draft : NULL;
    return status;
}

void rsci_draft_fini(struct rsci_draft *draft)
{
    pthread_kill(draft->sweeper, DISMISSAL);
    pthread_join(draft->sweeper, NULL);
    remove_all(draft);
    open_draft = NULL;
    free(draft->path);
    unblock_signals(draft);
}
