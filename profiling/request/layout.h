/* What the fields of each row mean, so that one piece of code can take the difference of any two
 * readings, add up any windows or nodes, and rank any rows. */
#ifndef PROFILING_REQUEST_LAYOUT_H
#define PROFILING_REQUEST_LAYOUT_H

#include "profiling/request/measurement.h"

/* The first three, in the order listed, make a row's identity. But for text, a column is one or
 * more 64-bit cells.
 *
 *                         in a window       over windows    over nodes */
enum rsci_column_type {
    RSCI_COLUMNS_END,
    RSCI_COLUMN_TEXT,
    RSCI_COLUMN_KEY,
    RSCI_COLUMN_NODE,
    RSCI_COLUMN_COUNTER, /* its growth       added           added */
    RSCI_COLUMN_CHANGE,  /* signed, likewise added           added */
    RSCI_COLUMN_LEVEL,   /* at its end       the later       added */
    RSCI_COLUMN_PEAK,    /* within it        the higher      the higher */
    RSCI_COLUMN_FACT,    /* at its end       the later       0 unless they agree */
};

struct rsci_column {
    uint16_t type;
    uint16_t offset;
    uint16_t bytes;
};

/* What becomes of the rows of several nodes. */
enum rsci_shape {
    RSCI_SUMMED, /* those that differ only in their node are added up */
    RSCI_LISTED, /* the top ones are kept */
    RSCI_ITEMS,  /* the earliest are kept; they have no identity, and only their text is listed */
};

#define RSCI_MOST_COLUMNS 14

struct rsci_layout {
    enum rsci_shape shape;
    enum rsc_domain domain;
    enum rsc_level needs; /* off for what is known at any level, and has no domain */
    bool sparse;          /* it has rows only for what happened in the window */
    uint16_t figure;      /* the offset of the field that ranks rows, or of a record's time; or 0 */
    uint16_t inside;      /* of the text that puts a row inside another; or 0 */
    uint64_t (*compute_figure)(const void *row); /* if no one field is the figure */
    void (*mend)(void *row);                     /* for a row that is a difference */
    struct rsci_column columns[RSCI_MOST_COLUMNS + 1];
};

/* Of the measurements that are not a node's, only the text is listed. */
extern const struct rsci_layout rsci_layouts[RSCI_SLOTS];

#define RSCI_EACH_COLUMN(column, slot) \
    for (const struct rsci_column *column = rsci_layouts[slot].columns; column->type; column++)

rsci_measurement_set rsci_record_measurements(void);

/* 1 for a row of a measurement that has no figure. */
uint64_t rsci_row_figure(enum rsci_slot slot, const void *row);

#endif
