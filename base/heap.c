#include "base/heap.h"

#include <stdbool.h>
#include <stddef.h>

static void point(struct rsci_heap_entry **referrer, struct rsci_heap_entry *entry)
{
    *referrer = entry;
    if (entry)
        entry->referrer = referrer;
}

/* Joins two trees, either of which may be empty. The caller sets the new root's own links. */
static struct rsci_heap_entry *meld(struct rsci_heap_entry *a, struct rsci_heap_entry *b)
{
    if (!a || !b)
        return a ? a : b;
    bool a_is_less = a->key != b->key ? a->key < b->key : a->turn < b->turn;
    struct rsci_heap_entry *root = a_is_less ? a : b;
    struct rsci_heap_entry *child = a_is_less ? b : a;
    point(&child->sibling, root->child);
    point(&root->child, child);
    return root;
}

/* In pairs first, and then the pairs from the back, which is what keeps the tree shallow. */
static struct rsci_heap_entry *meld_siblings(struct rsci_heap_entry *first)
{
    struct rsci_heap_entry *pairs = NULL;
    while (first) {
        struct rsci_heap_entry *second = first->sibling;
        struct rsci_heap_entry *rest = second ? second->sibling : NULL;
        struct rsci_heap_entry *pair = meld(first, second);
        pair->sibling = pairs;
        pairs = pair;
        first = rest;
    }
    struct rsci_heap_entry *root = NULL;
    while (pairs) {
        struct rsci_heap_entry *rest = pairs->sibling;
        root = meld(root, pairs);
        pairs = rest;
    }
    return root;
}

void rsci_heap_insert(struct rsci_heap *heap, struct rsci_heap_entry *entry, uint64_t key)
{
    *entry = (struct rsci_heap_entry){.key = key, .turn = heap->insertions++};
    point(&heap->least, meld(heap->least, entry));
}

void rsci_heap_insert_behind(struct rsci_heap *heap, struct rsci_heap_entry *earlier,
                             struct rsci_heap_entry *entry, uint64_t key)
{
    *entry = (struct rsci_heap_entry){.key = key, .turn = heap->insertions++};
    meld(earlier, entry);
}

void rsci_heap_remove(struct rsci_heap_entry *entry)
{
    struct rsci_heap_entry *heir = meld_siblings(entry->child);
    if (heir)
        point(&heir->sibling, entry->sibling);
    point(entry->referrer, heir ? heir : entry->sibling);
}
