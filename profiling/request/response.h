/* The layout of a response: a header, a section for each measurement that was asked for, and the
 * payload. Every part is a multiple of 8 bytes, except the payload. */
#ifndef PROFILING_REQUEST_RESPONSE_H
#define PROFILING_REQUEST_RESPONSE_H

#include <rscope/profiling.h>

#include "base/buffer.h"
#include "profiling/request/request.h"

#define RSCI_RESPONSE_MAGIC 0x31525352U /* "RSR1" */

struct rsci_response_header {
    uint32_t magic;
    uint32_t header_bytes; /* so that it can grow */
    uint32_t total_bytes;
    uint32_t payload_bytes;
    /* From here on, as in struct rsc_response_info. */
    uint16_t outcome;
    uint16_t level;
    uint32_t node;
    uint32_t nodes;
    uint32_t more_follow;
    struct rsc_time from;
    struct rsc_time until;
    struct rsc_time measured;
    struct rsc_time clock_error;
    rsc_ticket ticket;
    uint64_t number;
    uint64_t merged;
};

/* Followed by its rows. */
struct rsci_section {
    uint32_t measurement;
    uint32_t status; /* why it is absent, or RSC_OK */
    uint32_t rows;
    uint32_t row_bytes;
    uint64_t omitted;
};

static inline struct rsc_time rsci_time_of(int64_t ns)
{
    return (struct rsc_time){.ns = ns, .present = true};
}

/* ---- Building ---- */

/* The size of the response to this order, if no measurement has more than one row. */
size_t rsci_response_room(const struct rsci_order *order);

/* Empties the buffer. The caller fills in the header from `outcome` on. */
void rsci_response_begin(struct rsci_buffer *response, const struct rsci_response_header *header);
void rsci_response_add_rows(struct rsci_buffer *response, enum rsci_slot slot, const void *rows,
                            size_t count, uint64_t omitted);
void rsci_response_add_absent(struct rsci_buffer *response, rsci_measurement_set absent,
                              rsc_status why);
/* Makes it complete. */
void rsci_response_add_payload(struct rsci_buffer *response, struct rsc_bytes payload);

/* ---- Reading ---- */

struct rsci_response_parts {
    struct rsci_response_header header;
    struct rsc_bytes payload;
    bool found; /* the measurement that was looked for */
    struct rsci_section section;
    const char *rows;
};

/* Walks all of it, so that every reader refuses the same responses. */
RSC_CHECKED rsc_status rsci_response_take_apart(struct rsc_bytes response, uint32_t measurement,
                                                struct rsci_response_parts *parts);
/* The ticket of a response that more will follow, and otherwise 0. It reads only the header. */
rsc_ticket rsci_response_subscription(struct rsc_bytes response);

#endif
