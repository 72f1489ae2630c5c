/* A processor's ready tasks: highest priority first, then those that resume, then the oldest.
 *
 * It is a pairing heap, so it needs no memory of its own. An entry that ranks behind the one pushed
 * last is hung below it, which makes the usual case, equal priorities, a plain list. */
#ifndef RUNTIME_PROCESSOR_READY_QUEUE_H
#define RUNTIME_PROCESSOR_READY_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

struct rsci_ready {
    int32_t priority;
    bool resumes;

    /* The queue's. */
    uint64_t arrival;
    struct rsci_ready *child;
    struct rsci_ready *sibling;
};

/* All zero is an empty queue. */
struct rsci_ready_queue {
    struct rsci_ready *first;
    struct rsci_ready *newest; /* NULL once it has left */
    uint64_t arrivals;
};

void rsci_ready_push(struct rsci_ready_queue *queue, struct rsci_ready *entry);
struct rsci_ready *rsci_ready_pop(struct rsci_ready_queue *queue);

#endif
