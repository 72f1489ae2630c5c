/* The names under which time and traffic are counted. */
#ifndef PROFILING_RECORD_KINDS_H
#define PROFILING_RECORD_KINDS_H

#include <pthread.h>

#include <rscope/host.h>

#include "base/counter.h"
#include "profiling/log/records.h"

/* Starts the figures that all threads share for a message, region or counter. */
struct rsci_kind_state {
    rsc_kind kind;
};

struct rsci_timings {
    rsci_counter total_ns;
    rsci_counter buckets[RSC_BUCKETS];
};

struct rsci_message_times {
    struct rsci_kind_state state;
    struct rsci_timings latencies;
    struct rsci_timings handlers;
    struct rsci_timings waits;
};

struct rsci_kind {
    uint32_t kind_class; /* as in the log */
    rsc_kind inside;
    char name[RSC_NAME_BYTES];
    struct rsci_kind_state *state;
};

struct rsci_kinds {
    pthread_mutex_t lock; /* among those who register */
    /* With RSC_NO_KIND. It releases the entries and labels below it, which never change. */
    _Atomic uint32_t count;
    struct rsci_kind entries[RSC_MAX_KINDS];
    /* The names made printable, for the sinks. Tracers count on this table's layout. */
    char labels[RSC_MAX_KINDS][RSC_NAME_BYTES];
};

void rsci_kinds_init(struct rsci_kinds *kinds);
void rsci_kinds_fini(struct rsci_kinds *kinds);

/* Finds the kind, or adds it with a copy of `state`, which may be empty. The name is sound. */
RSC_CHECKED rsc_status rsci_kinds_add(struct rsci_kinds *kinds, uint32_t kind_class,
                                      const char *name, rsc_kind inside, struct rsc_bytes state,
                                      rsc_kind *kind);

static inline uint32_t rsci_kinds_count(const struct rsci_kinds *kinds)
{
    return atomic_load_explicit(&kinds->count, memory_order_acquire);
}

/* NULL unless the kind is of that class. */
static inline void *rsci_kinds_state(const struct rsci_kinds *kinds, rsc_kind kind,
                                     uint32_t kind_class)
{
    return kinds->entries[kind].kind_class == kind_class ? kinds->entries[kind].state : NULL;
}

/* These copy a name into a row of a response: a kind's, or that of the one which it lies inside. */
void rsci_kinds_name(const struct rsci_kinds *kinds, uint64_t kind, char name[RSC_NAME_BYTES]);
void rsci_kinds_name_outer(const struct rsci_kinds *kinds, rsc_kind kind,
                           char name[RSC_NAME_BYTES]);

#endif
