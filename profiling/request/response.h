/* The layout of a response, and building one: a header, a section for each measurement that was
 * asked for, and the payload. Every part is a multiple of 8 bytes, except the payload. */
#ifndef PROFILING_REQUEST_RESPONSE_H
#define PROFILING_REQUEST_RESPONSE_H

#include <rscope/profiling.h>

#include "base/buffer.h"
#include "profiling/request/request.h"

struct rsci_response_header {
    uint32_t magic;
    uint32_t header_bytes; /* so that it can grow */
    uint32_t total_bytes;
    uint32_t payload_bytes;
    uint32_t outcome;
    uint32_t level;
    uint64_t node;
    struct rsc_time from;
    struct rsc_time until;
    uint64_t unmeasured_ns; /* between those two */
    struct rsc_time clock_error;
};

static inline struct rsc_time rsci_time_of(int64_t ns)
{
    return (struct rsc_time){.ns = ns, .present = true};
}

/* The size of the response to this order, if no measurement has more than one row. */
size_t rsci_response_room(const struct rsci_order *order);

/* Empties the buffer. The caller fills in the header from `outcome` on. */
void rsci_response_begin(struct rsci_buffer *response, struct rsci_response_header header);
void rsci_response_add_rows(struct rsci_buffer *response, enum rsci_slot slot, const void *rows,
                            size_t count, uint64_t omitted);
/* The same from a buffer, sorted first unless `compare` is NULL. Its failure fails the response. */
void rsci_response_add_table(struct rsci_buffer *response, enum rsci_slot slot,
                             struct rsci_buffer *rows, int (*compare)(const void *, const void *),
                             uint64_t omitted);
void rsci_response_add_absent(struct rsci_buffer *response, rsci_measurement_set absent,
                              rsc_status why);
/* Makes it complete. It may be called again on a response that has no payload yet. */
void rsci_response_add_payload(struct rsci_buffer *response, struct rsc_bytes payload);

#endif
