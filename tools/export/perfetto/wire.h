/* Protobuf's encoding, appended to a buffer. */
#ifndef TOOLS_EXPORT_PERFETTO_WIRE_H
#define TOOLS_EXPORT_PERFETTO_WIRE_H

#include <endian.h>
#include <string.h>

#include "tools/load/memory.h"

enum {
    RSCI_WIRE_VARINT = 0,
    RSCI_WIRE_FIXED64 = 1,
    RSCI_WIRE_SIZED = 2,
    RSCI_WIRE_TYPE_BITS = 3
};

static inline char *rsci_wire_room(struct rsci_buffer *out, size_t bytes)
{
    if (out->capacity - out->size <= bytes && !rsci_buffer_reserve(out, bytes + 1))
        rsci_out_of_memory();
    return out->data + out->size;
}

static inline void rsci_wire_raw(struct rsci_buffer *out, struct rsc_bytes bytes)
{
    if (bytes.size > 0)
        memcpy(rsci_wire_room(out, bytes.size), bytes.data, bytes.size);
    out->size += bytes.size;
}

static inline void rsci_wire_varint(struct rsci_buffer *out, uint64_t value)
{
    char *end = rsci_varint_put(rsci_wire_room(out, RSCI_VARINT_MAX_BYTES), value);
    out->size = (size_t)(end - out->data);
}

static inline void rsci_wire_tag(struct rsci_buffer *out, unsigned field, unsigned type)
{
    rsci_wire_varint(out, field << RSCI_WIRE_TYPE_BITS | type);
}

static inline void rsci_wire_number(struct rsci_buffer *out, unsigned field, uint64_t value)
{
    rsci_wire_tag(out, field, RSCI_WIRE_VARINT);
    rsci_wire_varint(out, value);
}

static inline void rsci_wire_fixed(struct rsci_buffer *out, unsigned field, uint64_t value)
{
    uint64_t little = htole64(value);
    rsci_wire_tag(out, field, RSCI_WIRE_FIXED64);
    rsci_wire_raw(out, (struct rsc_bytes){&little, sizeof little});
}

static inline void rsci_wire_real(struct rsci_buffer *out, unsigned field, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    rsci_wire_fixed(out, field, bits);
}

static inline void rsci_wire_text(struct rsci_buffer *out, unsigned field, const char *text)
{
    size_t length = strlen(text);
    rsci_wire_tag(out, field, RSCI_WIRE_SIZED);
    rsci_wire_varint(out, length);
    rsci_wire_raw(out, (struct rsc_bytes){text, length});
}

/* Begins a message, with one byte for its length. Returns what rsci_wire_close() needs. */
static inline size_t rsci_wire_open(struct rsci_buffer *out, unsigned field)
{
    rsci_wire_tag(out, field, RSCI_WIRE_SIZED);
    rsci_wire_varint(out, 0);
    return out->size;
}

static inline void rsci_wire_close(struct rsci_buffer *out, size_t start)
{
    char digits[RSCI_VARINT_MAX_BYTES];
    size_t length = out->size - start;
    size_t more = (size_t)(rsci_varint_put(digits, length) - digits) - 1;
    if (more > 0) {
        rsci_wire_room(out, more);
        memmove(out->data + start + more, out->data + start, length);
        out->size += more;
    }
    rsci_varint_put(out->data + start - 1, length);
}

#endif
