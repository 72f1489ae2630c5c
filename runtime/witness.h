/* What the runtime tells the profiler's monitor of its progress, and of what is waiting. */
#ifndef RUNTIME_WITNESS_H
#define RUNTIME_WITNESS_H

#include <pthread.h>
#include <stdatomic.h>

#include <rscope/host.h>

#include "bgwork/staff.h"

struct rsci_witness {
    /* The monitor starts before the processors and outlasts them, so it looks only while the
     * witness is open, and under this lock, which nothing else takes but opening and closing. */
    pthread_mutex_t lock;
    bool is_open;

    /* The monitor's own. */
    struct rsc_progress told; /* what it heard last */
    struct rsci_program_time program_time;

    _Atomic uint32_t meeting; /* relaxed: it publishes nothing */
};

void rsci_witness_init(struct rsci_witness *witness);
void rsci_witness_fini(struct rsci_witness *witness);
void rsci_witness_set_open(struct rsci_witness *witness, bool is_open);
/* The calling thread waits for the other nodes, in RSC_ENTRY_STARTUP or RSC_ENTRY_SHUTDOWN. */
void rsci_witness_begin_meeting(struct rsci_witness *witness, enum rsc_entry_type meeting);
void rsci_witness_end_meeting(struct rsci_witness *witness);

/* Operations of struct rsc_host. */
void rsci_witness_tell_progress(void *context, struct rsc_progress *progress);
void rsci_witness_take_census(void *context, rsc_census *census);

#endif
