/* The names under which time and traffic are counted. */
#ifndef PROFILING_RECORD_KINDS_H
#define PROFILING_RECORD_KINDS_H

#include <pthread.h>
#include <stdatomic.h>

#include <rscope/host.h>

struct rsci_kind {
    enum rsc_kind_class kind_class;
    rsc_kind inside;
    char name[RSC_NAME_BYTES];
};

struct rsci_kinds {
    pthread_mutex_t lock; /* among those who register */
    /* With RSC_NO_KIND. It releases the entries below it, which never change. */
    _Atomic uint32_t count;
    struct rsci_kind entries[RSC_MAX_KINDS];
};

void rsci_kinds_init(struct rsci_kinds *kinds);
void rsci_kinds_fini(struct rsci_kinds *kinds);

static inline uint32_t rsci_kinds_count(const struct rsci_kinds *kinds)
{
    return atomic_load_explicit(&kinds->count, memory_order_acquire);
}

/* Copies a kind's name into a row of a response. */
void rsci_kinds_name(const struct rsci_kinds *kinds, uint64_t kind, char name[RSC_NAME_BYTES]);

#endif
