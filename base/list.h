/* An intrusive, circular, doubly linked list. The same type is the head and the link. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

struct rsci_list {
    struct rsci_list *next;
    struct rsci_list *previous;
};

static inline void rsci_list_init(struct rsci_list *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool rsci_list_empty(const struct rsci_list *list)
{
    return list->next == list;
}

static inline void rsci_list_insert_after(struct rsci_list *position, struct rsci_list *link)
{
    link->next = position->next;
    link->previous = position;
    position->next->previous = link;
    position->next = link;
}

static inline void rsci_list_append(struct rsci_list *list, struct rsci_list *link)
{
    rsci_list_insert_after(list->previous, link);
}

/* For a list in rising order of key; equals keep their order. It searches from the back, where
 * things that come nearly in order belong. */
static inline void rsci_list_insert_sorted(struct rsci_list *list, struct rsci_list *link,
                                           uint64_t (*key_of)(const struct rsci_list *link))
{
    uint64_t key = key_of(link);
    struct rsci_list *before = list->previous;
    while (before != list && key_of(before) > key)
        before = before->previous;
    rsci_list_insert_after(before, link);
}

/* Removing a link twice is harmless. */
static inline void rsci_list_remove(struct rsci_list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    rsci_list_init(link);
}

/* Moves all of `from` to the end of `to`. */
static inline void rsci_list_splice(struct rsci_list *to, struct rsci_list *from)
{
    if (rsci_list_empty(from))
        return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    rsci_list_init(from);
}

static inline void *rsci_list_owner(const struct rsci_list *list, struct rsci_list *link,
                                    size_t offset)
{
    return link == list ? NULL : (char *)link - offset;
}

static inline void *rsci_list_pop(struct rsci_list *list, size_t offset)
{
    struct rsci_list *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    first->next->previous = list;
    rsci_list_init(first);
    return (char *)first - offset;
}

/* These give NULL at the end of the list. */
#define RSCI_LIST_AT(list, link, type, member) \
    ((type *)rsci_list_owner(list, link, offsetof(type, member)))
#define RSCI_LIST_FIRST(list, type, member) RSCI_LIST_AT(list, (list)->next, type, member)
#define RSCI_LIST_POP(list, type, member) ((type *)rsci_list_pop(list, offsetof(type, member)))

/* The body may remove or free the current item, and no other. */
#define RSCI_LIST_EACH(item, list, type, member)                                                \
    for (type *item = RSCI_LIST_FIRST(list, type, member), *item##_next = NULL;                 \
         (item) && (item##_next = RSCI_LIST_AT(list, (item)->member.next, type, member), true); \
         (item) = item##_next)

#endif
