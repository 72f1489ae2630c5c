/* The memory for records of single items: how it is shared out, and the ring for threads that have
 * none. */
#ifndef PROFILING_RECORD_DETAIL_H
#define PROFILING_RECORD_DETAIL_H

#include <pthread.h>

#include <rscope/host.h>

#include "profiling/record/ring.h"
#include "profiling/record/sampling.h"

struct rsci_detail {
    uint64_t share_bytes;
    uint64_t recorders;   /* that get a share */
    pthread_mutex_t lock; /* among the writers of `shared`; the monitor reads without it */
    struct rsci_ring shared;
    rsci_dice dice;
    rsci_counter latest_moment;
};

void rsci_detail_init(struct rsci_detail *detail, uint64_t bytes, const struct rsc_host *host);
void rsci_detail_fini(struct rsci_detail *detail);

/* Keeps an item if the domain's level calls for it. The record's weight is 1, and may be changed.
 * `recorder` is the calling thread's, or NULL. */
void rsci_detail_put(rsc_profiler *profiler, rsc_recorder *recorder, enum rsc_domain domain,
                     enum rsci_record_type type, void *record);

/* A start for the draws of one of a node's threads, unlike that of any other. */
rsci_dice rsci_detail_dice(const struct rsc_host *host, uint64_t thread);

#endif
