#include "tools/export/perfetto/batches.h"

#include <zlib.h>

#include "tools/export/perfetto/schema.h"
#include "tools/export/perfetto/wire.h"

static void *compress_batch(void *context)
{
    struct rsci_pf_batch *batch = context;
    struct rsci_buffer *out = &batch->compressed;
    size_t packet = rsci_wire_open(out, RSCI_PF_TRACE_PACKET);
    size_t stream = rsci_wire_open(out, RSCI_PF_PACKET_COMPRESSED);
    uLongf bytes = compressBound(batch->plain.size);
    if (compress2((Bytef *)rsci_wire_room(out, bytes), &bytes, (const Bytef *)batch->plain.data,
                  batch->plain.size, Z_BEST_SPEED) != Z_OK)
        rsci_out_of_memory();
    out->size += bytes;
    rsci_wire_close(out, stream);
    rsci_wire_close(out, packet);
    return NULL;
}

/* Returns its place in the ring, which is then empty. */
static struct rsci_pf_batch *write_oldest(struct rsci_pf_batches *batches)
{
    struct rsci_pf_batch *batch = &batches->ring[batches->next++ % RSCI_PF_BATCHES_AT_ONCE];
    if (batch->has_thread)
        pthread_join(batch->thread, NULL);
    batch->has_thread = false;
    if (batch->compressed.size > 0)
        fwrite(batch->compressed.data, 1, batch->compressed.size, batches->file);
    rsci_buffer_clear(&batch->compressed);
    rsci_buffer_clear(&batch->plain);
    return batch;
}

/* A thread for each batch needs no queue, and costs little beside the work. */
void rsci_pf_batches_add(struct rsci_pf_batches *batches, struct rsci_buffer *packets)
{
    struct rsci_pf_batch *batch = write_oldest(batches);
    struct rsci_buffer empty = batch->plain;
    batch->plain = *packets;
    *packets = empty;
    batch->has_thread = pthread_create(&batch->thread, NULL, compress_batch, batch) == 0;
    if (!batch->has_thread)
        compress_batch(batch);
}

void rsci_pf_batches_fini(struct rsci_pf_batches *batches)
{
    for (size_t i = 0; i < RSCI_PF_BATCHES_AT_ONCE; i++) {
        struct rsci_pf_batch *batch = write_oldest(batches);
        rsci_buffer_fini(&batch->plain);
        rsci_buffer_fini(&batch->compressed);
    }
}
