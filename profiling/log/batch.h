/* Collects records, and encodes them as the body of one chunk. All zero is an empty batch. */
#ifndef PROFILING_LOG_BATCH_H
#define PROFILING_LOG_BATCH_H

#include "base/buffer.h"
#include "profiling/log/chunk.h"
#include "profiling/log/records.h"

#define RSCI_MAX_TEXT_BYTES 65535 /* longer text is cut */
#define RSCI_MAX_LIST_ITEMS 65535

struct rsci_batch {
    struct rsci_buffer rows[RSCI_RECORD_TYPES_END];
    struct rsci_buffer extras; /* text and lists, encoded; their cells say where */
    struct rsci_buffer column;
    size_t row_bytes;
    uint32_t records;
    int64_t earliest;
    int64_t latest;
};

/* `record` is the type's struct. Its text and lists are copied; NULL ones are empty. */
void rsci_batch_add(struct rsci_batch *batch, enum rsci_record_type type, const void *record);

static inline size_t rsci_batch_bytes(const struct rsci_batch *batch)
{
    return batch->row_bytes + batch->extras.size;
}

/* Whether it is time to seal. Sealing then keeps the chunk within the format's limits. */
static inline bool rsci_batch_full(const struct rsci_batch *batch)
{
    return rsci_batch_bytes(batch) >= 256 * RSCI_KIB;
}

/* Appends the body, sets the header's record count and times, and empties the batch, even if it
 * fails. */
RSC_CHECKED rsc_status rsci_batch_seal(struct rsci_batch *batch, struct rsci_chunk_header *header,
                                       struct rsci_buffer *body);
void rsci_batch_fini(struct rsci_batch *batch);

#endif
