/* What some nodes measured in a window: a response that is still open to arithmetic. */
#ifndef PROFILING_WINDOW_TALLY_H
#define PROFILING_WINDOW_TALLY_H

#include "profiling/request/response.h"
#include "profiling/window/plan.h"
#include "profiling/window/rows.h"

/* All zero is the tally of no nodes, which can only be finished. */
struct rsci_tally {
    struct rsci_response_header header; /* its span, level, clock error and nodes */
    rsci_measurement_set wanted;
    rsci_measurement_set measured;
    rsc_status failure;       /* if any; then none of it can be trusted */
    struct rsci_rows *tables; /* one for each that is wanted */
};

/* If memory runs out, that is its failure. */
void rsci_tally_init(struct rsci_tally *tally, rsci_measurement_set wanted);
void rsci_tally_fini(struct rsci_tally *tally);
/* Of memory, that its rows hold. */
size_t rsci_tally_bytes(const struct rsci_tally *tally);

/* NULL if it is not wanted, or there was no memory. */
static inline struct rsci_rows *rsci_tally_rows(const struct rsci_tally *tally, enum rsci_slot slot)
{
    bool exists = tally->tables && rsci_set_has(tally->wanted, slot);
    return exists ? &tally->tables[rsci_set_index(tally->wanted, slot)] : NULL;
}

/* Does nothing if the measurement is not wanted. */
void rsci_tally_add_row(struct rsci_tally *tally, enum rsci_slot slot, const void *row);

/* For two windows of one node, the second straight after the first. */
void rsci_tally_extend_back(struct rsci_tally *later, const struct rsci_tally *earlier,
                            const struct rsci_plan *plan);
/* Adds what one node measured, or the sum of some others. */
void rsci_tally_add_node(struct rsci_tally *sum, const struct rsci_tally *own, uint32_t node,
                         const struct rsci_plan *plan);
void rsci_tally_add_sum(struct rsci_tally *sum, const struct rsci_tally *other,
                        const struct rsci_plan *plan);

/* A tally travels as a response without payload. What was wanted and not measured is absent for the
 * reason given. Ranking is for the answer that the client gets. */
void rsci_tally_rank(struct rsci_tally *tally);
void rsci_tally_write(const struct rsci_tally *tally, rsc_status why_absent,
                      struct rsci_buffer *response);
/* Into a fresh tally. If the bytes are damaged, that is its failure. */
void rsci_tally_read(struct rsci_tally *tally, struct rsc_bytes response);

#endif
