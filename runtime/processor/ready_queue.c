#include "runtime/processor/ready_queue.h"

void rsci_ready_init(struct rsci_ready_queue *queue, uint64_t patient_bytes)
{
    *queue = (struct rsci_ready_queue){.patient_bytes = patient_bytes};
    rsci_list_init(&queue->responses);
}

void rsci_ready_push(struct rsci_ready_queue *queue, struct rsci_ready *entry)
{
    uint64_t key = (uint64_t)((int64_t)INT32_MAX - entry->priority) << 1 | !entry->resumes;
    /* The usual case, equal priorities, then costs no more than a list. */
    if (queue->newest && queue->newest->rank.key <= key)
        rsci_heap_insert_behind(&queue->heap, &queue->newest->rank, &entry->rank, key);
    else
        rsci_heap_insert(&queue->heap, &entry->rank, key);
    queue->newest = entry;
    queue->length++;
    if (RSCI_UNLIKELY(entry->response_bytes)) {
        rsci_list_append(&queue->responses, &entry->in_responses);
        queue->response_bytes += entry->response_bytes;
    }
}

struct rsci_ready *rsci_ready_pop(struct rsci_ready_queue *queue)
{
    struct rsci_ready *entry = rsci_ready_first(queue);
    if (!entry)
        return NULL;
    rsci_heap_remove(&entry->rank);
    if (queue->newest == entry)
        queue->newest = NULL;
    queue->length--;
    if (RSCI_UNLIKELY(entry->response_bytes)) {
        rsci_list_remove(&entry->in_responses);
        queue->response_bytes -= entry->response_bytes;
    }
    return entry;
}
