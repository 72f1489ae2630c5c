/* Realm's table of message handlers, in which a message's id is its place. */
#ifndef ATTACH_MESSAGES_TABLE_H
#define ATTACH_MESSAGES_TABLE_H

#include <rscope/common.h>

/* A TimeLimit takes two registers, which a handler without one ignores. */
#define RSCI_HANDLER_PARAMETERS                                                                \
    int sender, const void *header, const void *payload, size_t payload_bytes, uint64_t limit, \
        void *interrupt_flag

/* Of one of the messages into which Realm has cut a long one. */
struct rsci_fragment {
    uint32_t number;
    uint32_t count;
};

/* Realm's HandlerEntry. */
struct rsci_handler {
    uint32_t hash;
    const char *name;
    void (*with_limit)(RSCI_HANDLER_PARAMETERS);
    void (*without_limit)(RSCI_HANDLER_PARAMETERS);
    bool (*at_once)(RSCI_HANDLER_PARAMETERS); /* in the poll; false leaves it to the others */
    uint64_t statistics[5];
    /* Only where the table `has_fragments`. */
    const struct rsci_fragment *(*fragment_of)(const void *header);
    bool is_fragmented;
};

struct rsci_handler_table {
    char *entries;
    size_t entry_bytes;
    uint32_t count;
    bool has_fragments;
};

/* From `describe` on; the first call is on that thread. NULL if it was not found. */
const struct rsci_handler_table *rsci_handler_table(void);

static inline struct rsci_handler *rsci_handler_at(const struct rsci_handler_table *table,
                                                   uint32_t id)
{
    return (struct rsci_handler *)(table->entries + id * table->entry_bytes);
}

/* The type's name without Realm's namespace or template arguments, such as "SpawnTaskMessage". */
void rsci_handler_name(const struct rsci_handler *handler, char name[RSC_NAME_BYTES]);

#endif
