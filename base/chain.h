/* An intrusive list that only grows, and that any thread may add to or walk. The same type is the
 * head and the link, and all zero is an empty one. */
#ifndef BASE_CHAIN_H
#define BASE_CHAIN_H

#include <stdatomic.h>
#include <stddef.h>

struct rsci_chain {
    _Atomic(struct rsci_chain *) next;
};

/* Publishes the link's owner to the acquire in rsci_chain_next(). */
static inline void rsci_chain_add(struct rsci_chain *chain, struct rsci_chain *link)
{
    struct rsci_chain *first = atomic_load_explicit(&chain->next, memory_order_relaxed);
    do {
        atomic_store_explicit(&link->next, first, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak_explicit(&chain->next, &first, link,
                                                    memory_order_release, memory_order_relaxed));
}

static inline void *rsci_chain_next(const struct rsci_chain *link, size_t offset)
{
    struct rsci_chain *next = atomic_load_explicit(&link->next, memory_order_acquire);
    return next ? (char *)next - offset : NULL;
}

/* Newest first. */
#define RSCI_CHAIN_EACH(item, chain, type, member)                            \
    for (type *item = rsci_chain_next(chain, offsetof(type, member)); (item); \
         (item) = rsci_chain_next(&(item)->member, offsetof(type, member)))

#endif
