#include "runtime/processor/ready_queue.h"

#include <stddef.h>

static bool ranks_before(const struct rsci_ready *a, const struct rsci_ready *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    return a->resumes != b->resumes ? a->resumes : a->arrival < b->arrival;
}

static struct rsci_ready *adopt(struct rsci_ready *parent, struct rsci_ready *child)
{
    child->sibling = parent->child;
    parent->child = child;
    return parent;
}

static struct rsci_ready *meld(struct rsci_ready *a, struct rsci_ready *b)
{
    if (!a || !b)
        return a ? a : b;
    return ranks_before(a, b) ? adopt(a, b) : adopt(b, a);
}

void rsci_ready_push(struct rsci_ready_queue *queue, struct rsci_ready *entry)
{
    entry->arrival = queue->arrivals++;
    entry->child = NULL;
    entry->sibling = NULL;
    if (queue->newest && ranks_before(queue->newest, entry))
        adopt(queue->newest, entry);
    else
        queue->first = meld(queue->first, entry);
    queue->newest = entry;
}

/* Melds the siblings in pairs from the left, and then those from the right. */
static struct rsci_ready *meld_siblings(struct rsci_ready *rest)
{
    struct rsci_ready *pairs = NULL;
    while (rest) {
        struct rsci_ready *a = rest;
        struct rsci_ready *b = a->sibling;
        rest = b ? b->sibling : NULL;
        struct rsci_ready *pair = meld(a, b);
        pair->sibling = pairs;
        pairs = pair;
    }
    struct rsci_ready *root = NULL;
    while (pairs) {
        struct rsci_ready *pair = pairs;
        pairs = pair->sibling;
        root = meld(root, pair);
    }
    return root;
}

struct rsci_ready *rsci_ready_pop(struct rsci_ready_queue *queue)
{
    struct rsci_ready *entry = queue->first;
    if (!entry)
        return NULL;
    queue->first = meld_siblings(entry->child);
    if (queue->newest == entry)
        queue->newest = NULL;
    return entry;
}
