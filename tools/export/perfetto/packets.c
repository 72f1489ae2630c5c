#include "tools/export/perfetto/packets.h"

#include <assert.h>

#include "tools/export/perfetto/schema.h"
#include "tools/export/perfetto/wire.h"

enum {
    BATCH_BYTES = 128 * 1024, /* Perfetto wants a packet under 512 KiB */
    SEQUENCE = 1
};

static void write_batch(struct rsci_pf_packets *packets)
{
    struct rsci_buffer *out = &packets->compressed;
    size_t packet = rsci_wire_open(out, RSCI_PF_TRACE_PACKET);
    size_t stream = rsci_wire_open(out, RSCI_PF_PACKET_COMPRESSED);
    rsci_deflate(packets->deflater, rsci_buffer_bytes(&packets->batch), true, out);
    rsci_wire_close(out, stream);
    rsci_wire_close(out, packet);
    fwrite(out->data, 1, out->size, packets->file);
    rsci_buffer_clear(out);
    rsci_buffer_clear(&packets->batch);
}

struct rsci_buffer *rsci_pf_packet_open(struct rsci_pf_packets *packets)
{
    if (packets->batch.size >= BATCH_BYTES)
        write_batch(packets);
    packets->start = rsci_wire_open(&packets->batch, RSCI_PF_TRACE_PACKET);
    return &packets->batch;
}

void rsci_pf_packet_close(struct rsci_pf_packets *packets)
{
    rsci_wire_number(&packets->batch, RSCI_PF_PACKET_SEQUENCE, SEQUENCE);
    rsci_wire_close(&packets->batch, packets->start);
}

static void put_clock(struct rsci_buffer *out, unsigned id, bool is_incremental)
{
    size_t clock = rsci_wire_open(out, RSCI_PF_SNAPSHOT_CLOCK);
    rsci_wire_number(out, RSCI_PF_CLOCK_ID, id);
    rsci_wire_number(out, RSCI_PF_CLOCK_TIMESTAMP, 0);
    rsci_wire_number(out, RSCI_PF_CLOCK_IS_INCREMENTAL, is_incremental);
    rsci_wire_close(out, clock);
}

/* The first packet declares a clock on which each event's time counts from the one before. */
void rsci_pf_packets_init(struct rsci_pf_packets *packets, FILE *file)
{
    *packets =
        (struct rsci_pf_packets){.file = file, .deflater = rsci_deflater_create(RSCI_ZLIB_FRAMING)};
    struct rsci_buffer *out = rsci_pf_packet_open(packets);
    rsci_wire_number(out, RSCI_PF_PACKET_FLAGS, RSCI_PF_STATE_CLEARED);
    size_t defaults = rsci_wire_open(out, RSCI_PF_PACKET_DEFAULTS);
    rsci_wire_number(out, RSCI_PF_DEFAULTS_CLOCK, RSCI_PF_OWN_CLOCK);
    rsci_wire_close(out, defaults);
    size_t snapshot = rsci_wire_open(out, RSCI_PF_PACKET_CLOCK_SNAPSHOT);
    put_clock(out, RSCI_PF_TRACE_CLOCK, false);
    put_clock(out, RSCI_PF_OWN_CLOCK, true);
    rsci_wire_close(out, snapshot);
    rsci_pf_packet_close(packets);
    /* Left plain, since Perfetto tells a file's format from its first bytes. */
    fwrite(out->data, 1, out->size, file);
    rsci_buffer_clear(out);
}

void rsci_pf_packets_fini(struct rsci_pf_packets *packets)
{
    if (packets->batch.size > 0)
        write_batch(packets);
    rsci_buffer_fini(&packets->batch);
    rsci_buffer_fini(&packets->compressed);
    rsci_deflater_destroy(packets->deflater);
}

void rsci_pf_write_interned(struct rsci_pf_packets *packets, unsigned table, uint64_t id,
                            const char *text)
{
    struct rsci_buffer *out = rsci_pf_packet_open(packets);
    rsci_wire_number(out, RSCI_PF_PACKET_FLAGS, RSCI_PF_NEEDS_STATE);
    size_t interned = rsci_wire_open(out, RSCI_PF_PACKET_INTERNED);
    size_t entry = rsci_wire_open(out, table);
    rsci_wire_number(out, RSCI_PF_ENTRY_ID, id);
    rsci_wire_text(out, RSCI_PF_ENTRY_TEXT, text);
    rsci_wire_close(out, entry);
    rsci_wire_close(out, interned);
    rsci_pf_packet_close(packets);
}

void rsci_pf_write_event(struct rsci_pf_packets *packets, int64_t time, uint64_t track,
                         unsigned type, struct rsc_bytes fields)
{
    assert(time >= packets->time);
    struct rsci_buffer *out = rsci_pf_packet_open(packets);
    size_t event = rsci_wire_open(out, RSCI_PF_PACKET_EVENT);
    rsci_wire_number(out, RSCI_PF_EVENT_TYPE, type);
    rsci_wire_number(out, RSCI_PF_EVENT_TRACK, track);
    rsci_wire_raw(out, fields);
    rsci_wire_close(out, event);
    rsci_wire_number(out, RSCI_PF_PACKET_TIMESTAMP, (uint64_t)(time - packets->time));
    rsci_wire_number(out, RSCI_PF_PACKET_FLAGS, RSCI_PF_NEEDS_STATE);
    rsci_pf_packet_close(packets);
    packets->time = time;
}
