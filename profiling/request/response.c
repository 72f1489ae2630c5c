#include "profiling/request/response.h"

#include <stdlib.h>

#include "base/abi.h"
#include "base/status.h"

#define MAGIC 0x31525352U /* "RSR1" */

struct section {
    uint32_t measurement;
    uint32_t status; /* why it is absent, or RSC_OK */
    uint32_t rows;
    uint32_t row_bytes;
    uint64_t omitted;
};

/* ---- Building ---- */

size_t rsci_response_room(const struct rsci_order *order)
{
    size_t bytes = sizeof(struct rsci_response_header) + order->payload_bytes;
    for (enum rsci_slot slot = 0; slot < RSCI_SLOTS; slot++) {
        if (rsci_set_has(order->wanted, slot))
            bytes += sizeof(struct section) + rsci_measurements[slot].row_bytes;
    }
    return bytes;
}

void rsci_response_begin(struct rsci_buffer *response, struct rsci_response_header header)
{
    header.magic = MAGIC;
    header.header_bytes = sizeof header;
    rsci_buffer_clear(response);
    rsci_buffer_append(response, &header, sizeof header);
}

void rsci_response_add_rows(struct rsci_buffer *response, enum rsci_slot slot, const void *rows,
                            size_t count, uint64_t omitted)
{
    struct section section = {
        .measurement = rsci_measurements[slot].number,
        .rows = (uint32_t)RSCI_MIN(count, RSC_MAX_ROWS),
        .row_bytes = rsci_measurements[slot].row_bytes,
    };
    section.omitted = omitted + count - section.rows;
    rsci_buffer_append(response, &section, sizeof section);
    rsci_buffer_append(response, rows, (size_t)section.rows * section.row_bytes);
}

void rsci_response_add_table(struct rsci_buffer *response, enum rsci_slot slot,
                             struct rsci_buffer *rows, int (*compare)(const void *, const void *),
                             uint64_t omitted)
{
    size_t count = rows->size / rsci_measurements[slot].row_bytes;
    if (compare && count > 1)
        qsort(rows->data, count, rsci_measurements[slot].row_bytes, compare);
    response->failed |= rows->failed;
    rsci_response_add_rows(response, slot, rows->data, count, omitted);
}

void rsci_response_add_absent(struct rsci_buffer *response, rsci_measurement_set absent,
                              rsc_status why)
{
    for (enum rsci_slot slot = 0; slot < RSCI_SLOTS; slot++) {
        struct section section = {.measurement = rsci_measurements[slot].number, .status = why};
        if (rsci_set_has(absent, slot))
            rsci_buffer_append(response, &section, sizeof section);
    }
}

void rsci_response_add_payload(struct rsci_buffer *response, struct rsc_bytes payload)
{
    rsci_buffer_append(response, payload.data, payload.size);
    if (response->failed)
        return;
    struct rsci_response_header *header = RSCI_BUFFER_ITEMS(response, struct rsci_response_header);
    header->total_bytes = (uint32_t)response->size;
    header->payload_bytes = (uint32_t)payload.size;
}

/* ---- Reading ---- */

struct parts {
    struct rsci_response_header header;
    struct rsc_bytes payload;
    bool found; /* the measurement that was looked for */
    struct section section;
    const char *rows;
};

static bool is_sound(const struct section *section)
{
    switch (section->status) {
    case RSC_OK:
        return section->row_bytes > 0;
    case RSC_ERR_NOT_MEASURED:
    case RSC_ERR_NOT_REACHED:
    case RSC_ERR_SILENT:
    case RSC_ERR_HANDLE:
    case RSC_ERR_NO_MEMORY:
    case RSC_ERR_CORRUPT: /* on its way from the node that measured it */
        return section->rows == 0;
    default:
        return false;
    }
}

/* Walks all of it, so that every reader refuses the same responses. */
static rsc_status take_apart(struct rsc_bytes response, uint32_t measurement, struct parts *parts)
{
    struct rsci_response_header *header = &parts->header;
    struct rsci_cursor cursor = rsci_cursor_over(response);
    if (!response.data || !rsci_cursor_read(&cursor, header, sizeof *header) ||
        header->magic != MAGIC || header->total_bytes != response.size ||
        header->header_bytes < sizeof *header || header->outcome > RSC_GONE)
        return RSC_ERR_CORRUPT;
    rsci_cursor_take(&cursor, header->header_bytes - sizeof *header);
    parts->found = false;
    struct section section;
    while (cursor.left > header->payload_bytes &&
           rsci_cursor_read(&cursor, &section, sizeof section)) {
        const char *rows = rsci_cursor_take(&cursor, (size_t)section.rows * section.row_bytes).data;
        cursor.failed |= !is_sound(&section);
        if (section.measurement == measurement) {
            parts->found = true;
            parts->section = section;
            parts->rows = rows;
        }
    }
    parts->payload = rsci_cursor_take(&cursor, header->payload_bytes);
    return cursor.failed ? RSC_ERR_CORRUPT : RSC_OK;
}

static rsc_status find_section(struct rsc_bytes response, uint32_t measurement, struct parts *parts)
{
    RSCI_TRY(take_apart(response, measurement, parts));
    return parts->found ? (rsc_status)parts->section.status : RSC_ERR_NOT_REQUESTED;
}

rsc_status rsc_response_info(struct rsc_bytes response, struct rsc_response_info *info,
                             size_t info_size)
{
    RSCI_REQUIRE(info != NULL);
    struct parts parts;
    RSCI_TRY(take_apart(response, 0, &parts));
    struct rsc_response_info ours = {
        .outcome = parts.header.outcome,
        .level = parts.header.level,
        .node = parts.header.node,
        .from = parts.header.from,
        .until = parts.header.until,
        .measured = {(int64_t)((uint64_t)parts.header.until.ns - (uint64_t)parts.header.from.ns -
                               parts.header.unmeasured_ns),
                     parts.header.from.present && parts.header.until.present, 0},
        .clock_error = parts.header.clock_error,
        .payload = parts.payload,
    };
    rsci_abi_export(&ours, sizeof ours, info, info_size);
    return RSC_OK;
}

rsc_status rsc_response_rows(struct rsc_bytes response, uint32_t measurement, uint32_t *rows,
                             uint64_t *omitted)
{
    RSCI_REQUIRE(rows != NULL);
    struct parts parts;
    RSCI_TRY(find_section(response, measurement, &parts));
    *rows = parts.section.rows;
    if (omitted)
        *omitted = parts.section.omitted;
    return RSC_OK;
}

/* A damaged response must not hand out a name without an end. Names lead their rows. */
static bool names_end(uint32_t measurement, const char *row, size_t row_bytes)
{
    size_t names = measurement == RSC_WORKER_KINDS                                     ? 2
                   : measurement == RSC_TRAFFIC || measurement == RSC_CONGESTION_KINDS ? 1
                                                                                       : 0;
    for (size_t end = RSC_NAME_BYTES; end <= names * RSC_NAME_BYTES; end += RSC_NAME_BYTES) {
        if (end > row_bytes || row[end - 1] != 0)
            return false;
    }
    return true;
}

rsc_status rsc_response_get(struct rsc_bytes response, uint32_t measurement, uint32_t index,
                            void *row, size_t row_size)
{
    RSCI_REQUIRE(row != NULL);
    struct parts parts;
    RSCI_TRY(find_section(response, measurement, &parts));
    if (index >= parts.section.rows)
        return RSC_ERR_LIMIT;
    const char *stored = parts.rows + (size_t)index * parts.section.row_bytes;
    if (!names_end(measurement, stored, parts.section.row_bytes))
        return RSC_ERR_CORRUPT;
    rsci_abi_export(stored, parts.section.row_bytes, row, row_size);
    return RSC_OK;
}
