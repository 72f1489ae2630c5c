#include "tools/load/node_clock.h"

#include <stdlib.h>
#include <string.h>

#include "profiling/log/correction.h"
#include "tools/load/figures.h"

#define MOST_DRIFT_PPQ ((int64_t)(0.01 / RSCI_PPQ)) /* so that time still goes forward */

enum {
    ROUNDING_NS = 2 /* drift and slew each drop a fraction */
};

/* Both of these start with the time from which they hold. */
struct entry {
    struct rsci_correction correction;
    int64_t least_from_here;
};

struct lift {
    int64_t from;
    int64_t to;
};

void rsci_node_clock_fini(struct rsci_node_clock *clock)
{
    rsci_buffer_fini(&clock->corrections);
    rsci_buffer_fini(&clock->lifts);
}

/* How many of the first `count` items hold from `time` or earlier. */
static size_t count_until(const struct rsci_buffer *array, size_t item_bytes, size_t count,
                          int64_t time)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int64_t from;
        memcpy(&from, array->data + middle * item_bytes, sizeof from);
        if (from <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t corrections_until(const struct rsci_node_clock *clock, int64_t local)
{
    return count_until(&clock->corrections, sizeof(struct entry),
                       RSCI_BUFFER_COUNT(&clock->corrections, struct entry), local);
}

static int64_t within(int64_t value, int64_t most)
{
    return value == RSCI_ABSENT ? 0 : RSCI_MAX(RSCI_MIN(value, most), -most);
}

static void note_wall(struct rsci_node_clock *clock, const struct rsci_clock_record *record)
{
    if (record->unix_ns == 0 || record->unix_ns > INT64_MAX / 2)
        return;
    clock->last_mark = (struct rsci_wall_mark){rsci_node_clock_corrected(clock, record->time),
                                               (int64_t)record->unix_ns};
    if (clock->first_mark.unix_ns == 0)
        clock->first_mark = clock->last_mark;
}

void rsci_node_clock_note(struct rsci_node_clock *clock, const struct rsci_clock_record *record,
                          struct rsci_allowance *allowance)
{
    rsci_keep_largest(&clock->steps, record->steps);
    if (record->offset_ns == RSCI_ABSENT)
        return;
    struct entry entry = {.correction = {
                              .time = rsci_bounded_time(record->time),
                              .offset_ns = rsci_bounded_time(record->offset_ns),
                              .drift_ppq = within(record->drift_ppq, MOST_DRIFT_PPQ),
                              .slew_ns = within(record->slew_ns, RSCI_FARTHEST_NS),
                          }};
    /* Corrections are written in order, so one that is not later is a repeat. */
    size_t count = RSCI_BUFFER_COUNT(&clock->corrections, struct entry);
    struct entry *last =
        count ? &RSCI_BUFFER_ITEMS(&clock->corrections, struct entry)[count - 1] : NULL;
    if (last && last->correction.time == entry.correction.time)
        *last = entry;
    else if ((!last || last->correction.time < entry.correction.time) &&
             rsci_allowance_take(allowance, sizeof entry))
        *(struct entry *)rsci_array_add(&clock->corrections, sizeof entry) = entry;
    note_wall(clock, record);
}

void rsci_node_clock_add_lift(struct rsci_node_clock *clock, int64_t from, int64_t to,
                              struct rsci_allowance *allowance)
{
    if (rsci_node_clock_lifted(clock, from) < to &&
        rsci_allowance_take(allowance, sizeof(struct lift)))
        *(struct lift *)rsci_array_add(&clock->lifts, sizeof(struct lift)) =
            (struct lift){from, to};
}

static int compare_lifts(const void *left, const void *right)
{
    const struct lift *a = left;
    const struct lift *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

bool rsci_node_clock_settle(struct rsci_node_clock *clock)
{
    struct entry *entries = RSCI_BUFFER_ITEMS(&clock->corrections, struct entry);
    int64_t least = RSCI_FARTHEST_NS;
    for (size_t i = RSCI_BUFFER_COUNT(&clock->corrections, struct entry); i-- > 0;) {
        int64_t start = rsci_corrected(entries[i].correction, entries[i].correction.time);
        entries[i].least_from_here = least = RSCI_MIN(least, start);
    }

    struct lift *lifts = RSCI_BUFFER_ITEMS(&clock->lifts, struct lift);
    size_t count = RSCI_BUFFER_COUNT(&clock->lifts, struct lift);
    if (count == clock->lifts_in_force)
        return false;
    qsort(lifts, count, sizeof *lifts, compare_lifts);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (lifts[i].to > lifts[kept - 1].to)
            lifts[kept++] = lifts[i];
    }
    clock->lifts_in_force = kept;
    clock->lifts.size = kept * sizeof *lifts;
    return true;
}

int64_t rsci_node_clock_corrected(const struct rsci_node_clock *clock, int64_t local)
{
    local = rsci_bounded_time(local);
    const struct entry *entries = RSCI_BUFFER_ITEMS(&clock->corrections, struct entry);
    if (!entries)
        return local;
    size_t count = corrections_until(clock, local);
    return rsci_bounded_time(rsci_corrected(entries[count ? count - 1 : 0].correction, local));
}

int64_t rsci_node_clock_lifted(const struct rsci_node_clock *clock, int64_t corrected)
{
    size_t count =
        count_until(&clock->lifts, sizeof(struct lift), clock->lifts_in_force, corrected);
    return count ? RSCI_MAX(corrected, RSCI_BUFFER_ITEMS(&clock->lifts, struct lift)[count - 1].to)
                 : corrected;
}

int64_t rsci_node_clock_least_from(const struct rsci_node_clock *clock, int64_t local)
{
    int64_t least = rsci_node_clock_corrected(clock, local);
    size_t next = corrections_until(clock, local);
    if (next < RSCI_BUFFER_COUNT(&clock->corrections, struct entry))
        least = RSCI_MIN(
            least, RSCI_BUFFER_ITEMS(&clock->corrections, struct entry)[next].least_from_here);
    return rsci_bounded_time(least - ROUNDING_NS);
}
