/* The replies of some nodes to one directive. All zero, with `most_detail_bytes` set, is none. */
#ifndef PROFILING_LIVE_REPLIES_H
#define PROFILING_LIVE_REPLIES_H

#include "profiling/live/protocol.h"

/* Followed by the node's chunks: first its basics, and then its detail. */
struct rsci_reply_header {
    uint32_t node;
    uint32_t urgency; /* the least urgent lose their detail first */
    uint32_t basic_bytes;
    uint32_t detail_bytes;
};

struct rsci_reply {
    struct rsci_reply_header header;
    const char *chunks;
};

struct rsci_replies {
    struct rsci_buffer kept; /* of struct rsci_reply */
    size_t detail_bytes;
    size_t most_detail_bytes;
};

struct rsci_replies rsci_replies_for(const struct rsci_directive *directive);
void rsci_replies_fini(struct rsci_replies *replies);

/* Takes the next from a message. False at its end, or at one that makes no sense. */
bool rsci_reply_read(struct rsci_cursor *message, uint32_t nodes, struct rsci_reply *reply);
/* Keeps a copy, unless memory has run out. */
void rsci_replies_add(struct rsci_replies *replies, const struct rsci_reply *reply);
/* Appends them: with their headers for another node, and without for a viewer. */
void rsci_replies_write(struct rsci_replies *replies, bool with_headers, struct rsci_buffer *out);

#endif
