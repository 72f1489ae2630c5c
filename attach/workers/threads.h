/* The threads that run Realm's background work, each with a recorder. */
#ifndef ATTACH_WORKERS_THREADS_H
#define ATTACH_WORKERS_THREADS_H

#include <rscope/host.h>

#include "base/macros.h"

struct rsci_worker {
    rsc_recorder *recorder; /* NULL on a thread that has run no item */
    rsc_kind item;          /* the one that it is running, or RSC_NO_KIND */
    uint64_t put_back;      /* when its last item had more to do, if Realm is static */
    bool has_moved;         /* another layer sets it, when a poll finds something */
    bool is_visitor;        /* a processor's thread, which runs items while it has no task */
    bool was_refused;
};

/* Realm may move a task between threads whenever it blocks, so keep no pointer to this. */
extern RSCI_THREAD_LOCAL struct rsci_worker rsci_this_worker;

#define RSCI_MOST_WORKERS 256

/* Those that are `expected` count from now, also if they never run an item. */
RSC_CHECKED rsc_status rsci_threads_start(rsc_profiler *profiler, uint32_t expected,
                                          uint64_t slice_ns);
void rsci_threads_stop(void);

/* Gives the calling thread its recorder, awake unless it is a visitor. False if there is none. */
bool rsci_thread_enlist(bool is_visitor);

#endif
