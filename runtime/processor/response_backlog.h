/* A processor that is stuck in one task runs no responses, whatever their priority. Once too many
 * wait for it, every node refuses new requests that would go there, until half have run. */
#ifndef RUNTIME_PROCESSOR_RESPONSE_BACKLOG_H
#define RUNTIME_PROCESSOR_RESPONSE_BACKLOG_H

#include <pthread.h>

#include <rscope/runtime.h>

#include "base/counter.h"
#include "base/map.h"
#include "network/network.h"

/* Of other nodes. */
struct rsci_clogged_processors {
    pthread_mutex_t lock;
    struct rsci_map processors;
    rsci_counter count; /* spares the lock while there is none */
};

void rsci_clogged_processors_init(struct rsci_clogged_processors *clogged);
void rsci_clogged_processors_fini(struct rsci_clogged_processors *clogged);

struct rsci_processor;
/* After a response has joined or left its queue. */
void rsci_response_backlog_review_locked(struct rsci_processor *processor);
void rsci_response_backlog_on_news(void *context, const struct rsci_message *message);

/* The processor exists. */
RSC_CHECKED rsc_status rsci_response_backlog_check(rsc_rt *rt, rsc_processor processor);

#endif
