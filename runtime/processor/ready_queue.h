/* A processor's ready tasks: highest priority first, then those that resume, then the oldest. */
#ifndef RUNTIME_PROCESSOR_READY_QUEUE_H
#define RUNTIME_PROCESSOR_READY_QUEUE_H

#include <stdbool.h>

#include "base/heap.h"
#include "base/macros.h"

struct rsci_ready {
    int32_t priority;
    bool resumes;
    struct rsci_heap_entry rank; /* the queue's */
};

/* All zero is an empty queue. */
struct rsci_ready_queue {
    struct rsci_heap heap;
    struct rsci_ready *newest; /* NULL once it has left */
};

static inline struct rsci_ready *rsci_ready_first(const struct rsci_ready_queue *queue)
{
    return queue->heap.least ? RSCI_CONTAINER(queue->heap.least, struct rsci_ready, rank) : NULL;
}

void rsci_ready_push(struct rsci_ready_queue *queue, struct rsci_ready *entry);
struct rsci_ready *rsci_ready_pop(struct rsci_ready_queue *queue);

#endif
