/* An intrusive priority queue that never allocates: a pairing heap. Entries with the same key leave
 * in the order that they came. All zero is an empty heap. */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include <stdint.h>

struct rsci_heap_entry {
    uint64_t key;
    uint64_t turn;
    struct rsci_heap_entry *child;
    struct rsci_heap_entry *sibling;
    struct rsci_heap_entry **referrer; /* the pointer that points here */
};

struct rsci_heap {
    struct rsci_heap_entry *least;
    uint64_t insertions;
};

void rsci_heap_insert(struct rsci_heap *heap, struct rsci_heap_entry *entry, uint64_t key);
/* The same, for a key that is no less than that of `earlier`, which is in the heap. Entries that
 * are added this way, each behind the one before, form a plain list and leave at a constant cost.
 */
void rsci_heap_insert_behind(struct rsci_heap *heap, struct rsci_heap_entry *earlier,
                             struct rsci_heap_entry *entry, uint64_t key);
/* Takes any entry out of the heap that it is in. */
void rsci_heap_remove(struct rsci_heap_entry *entry);

#endif
