/* The memory for traced records: how it is shared out, and the ring for threads that have none. */
#ifndef PROFILING_RECORD_DETAIL_H
#define PROFILING_RECORD_DETAIL_H

#include <pthread.h>

#include <rscope/host.h>

#include "profiling/record/ring.h"

struct rsci_detail {
    uint64_t share_bytes;
    uint64_t recorders;   /* that get a share */
    pthread_mutex_t lock; /* among the writers of `shared`; the monitor reads without it */
    struct rsci_ring shared;
};

void rsci_detail_init(struct rsci_detail *detail, uint64_t bytes, uint32_t recorders);
void rsci_detail_fini(struct rsci_detail *detail);

/* `recorder` is the calling thread's, or NULL. */
void rsci_detail_put(rsc_profiler *profiler, rsc_recorder *recorder, enum rsci_record_type type,
                     const void *record);

#endif
