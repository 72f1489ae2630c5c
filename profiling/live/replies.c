#include "profiling/live/replies.h"

#include <stdlib.h>
#include <string.h>

#define MOST_STATUS_DETAIL_BYTES (2 * RSCI_MIB) /* it is written every second */
#define MOST_DETAIL_BYTES (16 * RSCI_MIB)

static struct rsci_reply *first_of(const struct rsci_replies *replies)
{
    return RSCI_BUFFER_ITEMS(&replies->kept, struct rsci_reply);
}

static size_t count_of(const struct rsci_replies *replies)
{
    return RSCI_BUFFER_COUNT(&replies->kept, struct rsci_reply);
}

static size_t size_of(const struct rsci_reply *reply)
{
    return (size_t)reply->header.basic_bytes + reply->header.detail_bytes;
}

struct rsci_replies rsci_replies_for(const struct rsci_directive *directive)
{
    bool is_status = directive->errand == RSCI_ERRAND_STATUS;
    return (struct rsci_replies){.most_detail_bytes =
                                     is_status ? MOST_STATUS_DETAIL_BYTES : MOST_DETAIL_BYTES};
}

void rsci_replies_fini(struct rsci_replies *replies)
{
    for (size_t i = 0; i < count_of(replies); i++)
        free((char *)first_of(replies)[i].chunks);
    rsci_buffer_fini(&replies->kept);
}

bool rsci_reply_read(struct rsci_cursor *message, uint32_t nodes, struct rsci_reply *reply)
{
    if (!rsci_cursor_read(message, &reply->header, sizeof reply->header))
        return false;
    reply->chunks = rsci_cursor_take(message, size_of(reply)).data;
    return !message->failed && reply->header.node < nodes && reply->header.basic_bytes > 0;
}

/* Equals go by their number, so that the same nodes keep their detail from one time to the next. */
static int by_urgency(const void *left, const void *right)
{
    const struct rsci_reply_header *a = left;
    const struct rsci_reply_header *b = right;
    if (a->urgency != b->urgency)
        return a->urgency > b->urgency ? -1 : 1;
    return (int)a->node - (int)b->node;
}

static void trim(struct rsci_replies *replies)
{
    if (replies->detail_bytes <= replies->most_detail_bytes)
        return;
    qsort(first_of(replies), count_of(replies), sizeof(struct rsci_reply), by_urgency);
    for (size_t i = count_of(replies); replies->detail_bytes > replies->most_detail_bytes;) {
        struct rsci_reply *reply = &first_of(replies)[--i];
        replies->detail_bytes -= reply->header.detail_bytes;
        reply->header.detail_bytes = 0;
        char *shorter = realloc((char *)reply->chunks, size_of(reply));
        reply->chunks = shorter ? shorter : reply->chunks;
    }
}

void rsci_replies_add(struct rsci_replies *replies, const struct rsci_reply *reply)
{
    char *copy = malloc(size_of(reply));
    struct rsci_reply *kept = copy ? rsci_buffer_extend(&replies->kept, sizeof *kept) : NULL;
    if (!kept) {
        free(copy);
        return;
    }
    *kept = (struct rsci_reply){reply->header, memcpy(copy, reply->chunks, size_of(reply))};
    replies->detail_bytes += reply->header.detail_bytes;
    /* With some slack, since trimming sorts. */
    if (replies->detail_bytes > replies->most_detail_bytes + replies->most_detail_bytes / 2)
        trim(replies);
}

void rsci_replies_write(struct rsci_replies *replies, bool with_headers, struct rsci_buffer *out)
{
    trim(replies);
    for (size_t i = 0; i < count_of(replies); i++) {
        const struct rsci_reply *reply = &first_of(replies)[i];
        if (with_headers)
            rsci_buffer_append(out, &reply->header, sizeof reply->header);
        rsci_buffer_append(out, reply->chunks, size_of(reply));
    }
}
