#include "profiling/window/rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/counter.h"

static size_t row_bytes(const struct rsci_rows *rows)
{
    return rsci_measurements[rows->slot].row_bytes;
}

/* Through memcpy, since a row's fields are of several types. */
static uint64_t cell_at(const void *row, size_t offset)
{
    uint64_t cell;
    memcpy(&cell, (const char *)row + offset, sizeof cell);
    return cell;
}

static void set_cell(void *row, size_t offset, uint64_t cell)
{
    memcpy((char *)row + offset, &cell, sizeof cell);
}

#define EACH_CELL(offset, column)                                                               \
    for (size_t offset = (column)->offset; offset < (size_t)(column)->offset + (column)->bytes; \
         offset += sizeof(uint64_t))

static bool is_idle(enum rsci_slot slot, const void *row)
{
    bool has_counters = false;
    RSCI_EACH_COLUMN (column, slot) {
        if (column->type != RSCI_COLUMN_COUNTER)
            continue;
        has_counters = true;
        EACH_CELL (offset, column) {
            if (cell_at(row, offset) != 0)
                return false;
        }
    }
    return has_counters && rsci_layouts[slot].sparse;
}

void rsci_rows_add(struct rsci_rows *rows, const void *row)
{
    if (!is_idle(rows->slot, row))
        rsci_buffer_append(&rows->items, row, row_bytes(rows));
}

void rsci_rows_append(struct rsci_rows *rows, const struct rsci_rows *more)
{
    rsci_buffer_append(&rows->items, more->items.data, more->items.size);
    rows->items.failed |= more->items.failed;
    rows->omitted += more->omitted;
}

void rsci_rows_clear(struct rsci_rows *rows)
{
    rsci_buffer_fini(&rows->items);
    rows->omitted = 0;
}

/* ---- Order ---- */

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_identity(const void *a, const void *b, void *slot)
{
    int order = 0;
    RSCI_EACH_COLUMN (column, *(const enum rsci_slot *)slot) {
        size_t at = column->offset;
        if (column->type == RSCI_COLUMN_TEXT)
            order = memcmp((const char *)a + at, (const char *)b + at, column->bytes);
        else if (column->type == RSCI_COLUMN_KEY || column->type == RSCI_COLUMN_NODE)
            order = compare_numbers(cell_at(a, at), cell_at(b, at));
        if (order != 0)
            break;
    }
    return order;
}

static int by_rank(const void *a, const void *b, void *context)
{
    enum rsci_slot slot = *(const enum rsci_slot *)context;
    const struct rsci_layout *layout = &rsci_layouts[slot];
    if (layout->shape == RSCI_ITEMS) {
        int64_t a_time = (int64_t)cell_at(a, layout->figure);
        int64_t b_time = (int64_t)cell_at(b, layout->figure);
        return (a_time > b_time) - (a_time < b_time);
    }
    int order = compare_numbers(rsci_row_figure(slot, b), rsci_row_figure(slot, a));
    return order != 0 ? order : by_identity(a, b, context);
}

static void sort(struct rsci_rows *rows, int (*compare)(const void *, const void *, void *))
{
    if (rsci_rows_count(rows) > 1)
        qsort_r(rows->items.data, rsci_rows_count(rows), row_bytes(rows), compare, &rows->slot);
}

void rsci_rows_rank(struct rsci_rows *rows)
{
    sort(rows, by_rank);
}

void rsci_rows_trim(struct rsci_rows *rows, size_t most)
{
    if (rsci_rows_count(rows) <= most)
        return;
    rsci_rows_rank(rows);
    rows->omitted += rsci_rows_count(rows) - most;
    rows->items.size = most * row_bytes(rows);
}

/* ---- Arithmetic: see enum rsci_column_type ---- */

typedef uint64_t (*cell_rule)(enum rsci_column_type type, uint64_t ours, uint64_t theirs);

static uint64_t over_nodes(enum rsci_column_type type, uint64_t ours, uint64_t theirs)
{
    if (type == RSCI_COLUMN_PEAK)
        return RSCI_MAX(ours, theirs);
    if (type == RSCI_COLUMN_FACT)
        return ours == theirs ? ours : 0;
    return ours + theirs;
}

static uint64_t over_windows(enum rsci_column_type type, uint64_t later, uint64_t earlier)
{
    bool is_state = type == RSCI_COLUMN_LEVEL || type == RSCI_COLUMN_FACT;
    return is_state ? later : over_nodes(type, later, earlier);
}

static uint64_t in_window(enum rsci_column_type type, uint64_t total, uint64_t start)
{
    if (type == RSCI_COLUMN_COUNTER)
        return rsci_excess(total, start);
    if (type == RSCI_COLUMN_CHANGE)
        return total - start;
    return type == RSCI_COLUMN_PEAK ? start : total;
}

static uint64_t higher_peak(enum rsci_column_type type, uint64_t ours, uint64_t theirs)
{
    return type == RSCI_COLUMN_PEAK ? RSCI_MAX(ours, theirs) : ours;
}

static uint64_t peak_alone(enum rsci_column_type type, uint64_t ours, uint64_t theirs)
{
    (void)theirs;
    return type == RSCI_COLUMN_PEAK ? ours : 0;
}

/* Returns whether the row changed. */
static bool combine(enum rsci_slot slot, void *row, const void *other, cell_rule rule)
{
    bool changed = false;
    RSCI_EACH_COLUMN (column, slot) {
        if (column->type <= RSCI_COLUMN_NODE)
            continue;
        EACH_CELL (offset, column) {
            uint64_t cell = rule(column->type, cell_at(row, offset), cell_at(other, offset));
            changed |= cell != cell_at(row, offset);
            set_cell(row, offset, cell);
        }
    }
    return changed;
}

void rsci_rows_fold(struct rsci_rows *rows)
{
    if (rsci_layouts[rows->slot].shape == RSCI_ITEMS)
        return;
    sort(rows, by_identity);
    size_t kept = 0;
    for (size_t i = 0; i < rsci_rows_count(rows); i++) {
        const void *row = rsci_rows_at(rows, i);
        if (kept > 0 && by_identity(rsci_rows_at(rows, kept - 1), row, &rows->slot) == 0)
            combine(rows->slot, rsci_rows_at(rows, kept - 1), row, over_nodes);
        else
            memmove(rsci_rows_at(rows, kept++), row, row_bytes(rows));
    }
    rows->items.size = kept * row_bytes(rows);
}

/* Looks among the first `count` rows, from *cursor on. Look for rows in their own order. */
static void *seek(const struct rsci_rows *rows, size_t count, size_t *cursor, const void *like)
{
    enum rsci_slot slot = rows->slot;
    for (; *cursor < count; ++*cursor) {
        int order = by_identity(rsci_rows_at(rows, *cursor), like, &slot);
        if (order >= 0)
            return order == 0 ? rsci_rows_at(rows, *cursor) : NULL;
    }
    return NULL;
}

void rsci_rows_subtract(struct rsci_rows *totals, const struct rsci_rows *start)
{
    const struct rsci_layout *layout = &rsci_layouts[totals->slot];
    size_t kept = 0;
    for (size_t i = 0, cursor = 0; i < rsci_rows_count(totals); i++) {
        void *row = rsci_rows_at(totals, i);
        const void *before = seek(start, rsci_rows_count(start), &cursor, row);
        if (before)
            combine(totals->slot, row, before, in_window);
        if (layout->mend)
            layout->mend(row);
        if (!is_idle(totals->slot, row))
            memmove(rsci_rows_at(totals, kept++), row, row_bytes(totals));
    }
    totals->items.size = kept * row_bytes(totals);
    totals->items.failed |= start->items.failed;
}

void rsci_rows_extend_back(struct rsci_rows *later, const struct rsci_rows *earlier)
{
    const struct rsci_layout *layout = &rsci_layouts[later->slot];
    size_t count = layout->shape == RSCI_ITEMS ? 0 : rsci_rows_count(later);
    for (size_t i = 0, cursor = 0; i < rsci_rows_count(earlier); i++) {
        const void *before = rsci_rows_at(earlier, i);
        void *row = seek(later, count, &cursor, before);
        if (row)
            combine(later->slot, row, before, over_windows);
        else if (layout->sparse)
            rsci_buffer_append(&later->items, before, row_bytes(later));
    }
    later->items.failed |= earlier->items.failed;
    later->omitted += earlier->omitted;
    rsci_rows_fold(later);
}

static bool has_peak(enum rsci_slot slot, const void *row)
{
    bool found = false;
    RSCI_EACH_COLUMN (column, slot)
        found |= column->type == RSCI_COLUMN_PEAK && cell_at(row, column->offset) > 0;
    return found;
}

bool rsci_rows_raise_peaks(struct rsci_rows *rows, const struct rsci_rows *by)
{
    size_t count = rsci_rows_count(rows);
    bool rose = false;
    for (size_t i = 0, cursor = 0; i < rsci_rows_count(by); i++) {
        const void *fresh = rsci_rows_at(by, i);
        if (!has_peak(rows->slot, fresh))
            continue;
        void *row = seek(rows, count, &cursor, fresh);
        if (row) {
            rose |= combine(rows->slot, row, fresh, higher_peak);
        } else if ((row = rsci_buffer_extend(&rows->items, row_bytes(rows)))) {
            combine(rows->slot, memcpy(row, fresh, row_bytes(rows)), fresh, peak_alone);
            rose = true;
        }
    }
    if (rsci_rows_count(rows) > count)
        rsci_rows_fold(rows);
    return rose || rows->items.failed;
}

void rsci_rows_set(struct rsci_rows *rows, enum rsci_column_type type, uint64_t value)
{
    RSCI_EACH_COLUMN (column, rows->slot) {
        for (size_t i = 0; column->type == type && i < rsci_rows_count(rows); i++)
            set_cell(rsci_rows_at(rows, i), column->offset, value);
    }
}

uint64_t rsci_rows_figure(const struct rsci_rows *rows)
{
    const struct rsci_layout *layout = &rsci_layouts[rows->slot];
    uint64_t sum = layout->shape == RSCI_ITEMS ? rows->omitted : 0;
    for (size_t i = 0; i < rsci_rows_count(rows); i++) {
        const char *row = rsci_rows_at(rows, i);
        if (!layout->inside || !row[layout->inside])
            sum += rsci_row_figure(rows->slot, row);
    }
    return sum;
}
