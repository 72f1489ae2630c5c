#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

void *rsci_buffer_reserve(struct rsci_buffer *buffer, size_t size)
{
    if (buffer->failed)
        return NULL;
    if (!buffer->data || size > buffer->capacity - buffer->size) {
        size_t capacity = buffer->size + RSCI_MAX(size, RSCI_MAX(buffer->size, 64));
        char *data = capacity > buffer->size ? realloc(buffer->data, capacity) : NULL;
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void *rsci_buffer_extend(struct rsci_buffer *buffer, size_t size)
{
    void *room = rsci_buffer_reserve(buffer, size);
    if (!room)
        return NULL;
    buffer->size += size;
    return memset(room, 0, size);
}

void rsci_buffer_append(struct rsci_buffer *buffer, const void *data, size_t size)
{
    void *room = size ? rsci_buffer_reserve(buffer, size) : NULL;
    if (room) {
        memcpy(room, data, size);
        buffer->size += size;
    }
}

void rsci_buffer_append_varint(struct rsci_buffer *buffer, uint64_t value)
{
    char *room = rsci_buffer_reserve(buffer, RSCI_VARINT_MAX_BYTES);
    if (room)
        buffer->size += (size_t)(rsci_varint_put(room, value) - room);
}

void rsci_buffer_clear(struct rsci_buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void rsci_buffer_fini(struct rsci_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct rsci_buffer){0};
}

struct rsc_bytes rsci_cursor_take(struct rsci_cursor *cursor, size_t size)
{
    cursor->failed |= size > cursor->left;
    if (cursor->failed || size == 0)
        return RSC_NO_BYTES;
    struct rsc_bytes taken = {cursor->data, size};
    cursor->data += size;
    cursor->left -= size;
    return taken;
}

bool rsci_cursor_read(struct rsci_cursor *cursor, void *out, size_t size)
{
    struct rsc_bytes taken = rsci_cursor_take(cursor, size);
    if (taken.data)
        memcpy(out, taken.data, size);
    return !cursor->failed;
}

uint64_t rsci_cursor_varint(struct rsci_cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; !cursor->failed && cursor->left > 0; shift += 7) {
        unsigned char byte = (unsigned char)*cursor->data++;
        cursor->left--;
        if (shift == 63 && byte > 1)
            break;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}
