/* A processor's ready tasks: highest priority first, then those that resume, then the oldest.
 *
 * A processor that is never idle would starve profiling responses of a low priority, while its
 * tasks go on making more. So while they hold too much memory, the oldest goes before all else. */
#ifndef RUNTIME_PROCESSOR_READY_QUEUE_H
#define RUNTIME_PROCESSOR_READY_QUEUE_H

#include <stdbool.h>

#include <rscope/host.h>

#include "base/heap.h"
#include "base/list.h"

struct rsci_ready {
    int32_t priority;
    bool resumes;
    uint64_t response_bytes; /* 0 unless it is a response */
    rsc_moment since;

    /* The queue's. */
    struct rsci_heap_entry rank;
    struct rsci_list in_responses;
};

struct rsci_ready_queue {
    struct rsci_heap heap;
    struct rsci_ready *newest; /* NULL once it has left */
    uint64_t length;
    struct rsci_list responses;
    uint64_t response_bytes;
    uint64_t patient_bytes; /* of responses, that wait their turn */
};

void rsci_ready_init(struct rsci_ready_queue *queue, uint64_t patient_bytes);

static inline struct rsci_ready *rsci_ready_first(const struct rsci_ready_queue *queue)
{
    if (RSCI_UNLIKELY(queue->response_bytes > queue->patient_bytes))
        return RSCI_LIST_FIRST(&queue->responses, struct rsci_ready, in_responses);
    return queue->heap.least ? RSCI_CONTAINER(queue->heap.least, struct rsci_ready, rank) : NULL;
}

void rsci_ready_push(struct rsci_ready_queue *queue, struct rsci_ready *entry);
struct rsci_ready *rsci_ready_pop(struct rsci_ready_queue *queue);

#endif
