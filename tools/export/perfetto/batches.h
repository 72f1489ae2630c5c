/* Compresses batches of packets, a few at a time, and writes them in order. */
#ifndef TOOLS_EXPORT_PERFETTO_BATCHES_H
#define TOOLS_EXPORT_PERFETTO_BATCHES_H

#include <pthread.h>
#include <stdio.h>

#include "base/buffer.h"

/* Compressing takes about three times as long as making the packets. */
#define RSCI_PF_BATCHES_AT_ONCE 4

struct rsci_pf_batches {
    FILE *file; /* set this, and zero the rest */
    size_t next;
    struct rsci_pf_batch {
        struct rsci_buffer plain; /* while there is a thread, these two are its own */
        struct rsci_buffer compressed;
        pthread_t thread;
        bool has_thread;
    } ring[RSCI_PF_BATCHES_AT_ONCE];
};

/* Leaves `packets` empty. */
void rsci_pf_batches_add(struct rsci_pf_batches *batches, struct rsci_buffer *packets);
/* Writes what is left. The file stays the caller's. */
void rsci_pf_batches_fini(struct rsci_pf_batches *batches);

#endif
