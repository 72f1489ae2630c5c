/* The rows of one of a node's measurements, and the arithmetic that their layout defines. A failure
 * to get memory is remembered in the buffer. */
#ifndef PROFILING_WINDOW_ROWS_H
#define PROFILING_WINDOW_ROWS_H

#include "base/buffer.h"
#include "profiling/request/layout.h"

struct rsci_rows {
    enum rsci_slot slot;
    struct rsci_buffer items;
    uint64_t omitted;
};

static inline size_t rsci_rows_count(const struct rsci_rows *rows)
{
    return rows->items.size / rsci_measurements[rows->slot].row_bytes;
}

static inline void *rsci_rows_at(const struct rsci_rows *rows, size_t index)
{
    return rows->items.data + index * rsci_measurements[rows->slot].row_bytes;
}

/* Leaves out an idle row of a sparse measurement. Its text must be padded with zeros. */
void rsci_rows_add(struct rsci_rows *rows, const void *row);
void rsci_rows_append(struct rsci_rows *rows, const struct rsci_rows *more);
void rsci_rows_clear(struct rsci_rows *rows);

/* Sorts by identity, and adds up the rows that have the same. The next three need that order, and
 * keep it. */
void rsci_rows_fold(struct rsci_rows *rows);
/* Turns totals into their growth since `start`, whose peaks are those since then. */
void rsci_rows_subtract(struct rsci_rows *totals, const struct rsci_rows *start);
/* Extends a window back over the one before. */
void rsci_rows_extend_back(struct rsci_rows *later, const struct rsci_rows *earlier);
/* Returns whether any peak rose. */
bool rsci_rows_raise_peaks(struct rsci_rows *rows, const struct rsci_rows *by);

/* Sets every column of that type. */
void rsci_rows_set(struct rsci_rows *rows, enum rsci_column_type type, uint64_t value);

/* Sorts largest first, or records earliest first. */
void rsci_rows_rank(struct rsci_rows *rows);
/* If there are more than `most`, keeps those that rank first and counts the rest as omitted. */
void rsci_rows_trim(struct rsci_rows *rows, size_t most);
/* The sum of the rows' figures, but for those that lie inside another. */
uint64_t rsci_rows_figure(const struct rsci_rows *rows);

#endif
