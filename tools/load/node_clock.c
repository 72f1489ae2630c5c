#include "tools/load/node_clock.h"

#include "profiling/log/correction.h"
#include "tools/load/by_time.h"
#include "tools/load/figures.h"

#define MOST_DRIFT_PPQ ((int64_t)(0.01 / RSCI_PPQ)) /* so that time still goes forward */

enum {
    ROUNDING_NS = 2 /* drift and slew each drop a fraction */
};

struct entry {
    struct rsci_correction correction;
    int64_t most_until_here; /* job times */
    int64_t least_from_here;
};

void rsci_node_clock_fini(struct rsci_node_clock *clock)
{
    rsci_buffer_fini(&clock->corrections);
    rsci_lifts_fini(&clock->lifts);
}

static size_t corrections_until(const struct rsci_node_clock *clock, int64_t local)
{
    return rsci_count_until(clock->corrections.data, sizeof(struct entry),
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
    if (last && last->correction.time == entry.correction.time) {
        last->correction = entry.correction;
    } else if ((!last || last->correction.time < entry.correction.time) &&
               rsci_allowance_take(allowance, sizeof entry)) {
        entry.most_until_here =
            last ? RSCI_MAX(last->most_until_here,
                            rsci_corrected(last->correction, entry.correction.time))
                 : INT64_MIN;
        *(struct entry *)rsci_array_add(&clock->corrections, sizeof entry) = entry;
    }
    note_wall(clock, record);
}

void rsci_node_clock_settle(struct rsci_node_clock *clock)
{
    struct entry *entries = RSCI_BUFFER_ITEMS(&clock->corrections, struct entry);
    int64_t least = RSCI_FARTHEST_NS;
    for (size_t i = RSCI_BUFFER_COUNT(&clock->corrections, struct entry); i-- > 0;) {
        int64_t start = rsci_corrected(entries[i].correction, entries[i].correction.time);
        entries[i].least_from_here = least = RSCI_MIN(least, start);
    }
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

bool rsci_node_clock_repeats(const struct rsci_node_clock *clock, int64_t local)
{
    size_t count = corrections_until(clock, local);
    return count > 0 &&
           rsci_node_clock_corrected(clock, local) + ROUNDING_NS <
               RSCI_BUFFER_ITEMS(&clock->corrections, struct entry)[count - 1].most_until_here;
}

static bool is_local_time(const struct rsci_schema *schema, const struct rsci_record *record,
                          size_t field)
{
    return schema->fields[field].type == RSCI_FIELD_TIME &&
           (field == 0 || record->cells[field].signed_number != RSCI_ABSENT);
}

static int order_of(const struct rsci_record *record, size_t field, size_t other)
{
    int64_t a = record->cells[field].signed_number;
    int64_t b = record->cells[other].signed_number;
    return (a > b) - (a < b);
}

/* Whether the time in `field` has changed places with one in a field before it. */
static bool changed_places(const struct rsci_schema *schema, const struct rsci_record *local,
                           const struct rsci_record *corrected, size_t field)
{
    for (size_t other = 0; other < field; other++) {
        if (is_local_time(schema, local, other) &&
            order_of(local, field, other) * order_of(corrected, field, other) < 0)
            return true;
    }
    return false;
}

struct rsci_record rsci_node_clock_corrected_record(const struct rsci_node_clock *clock,
                                                    const struct rsci_record *local)
{
    const struct rsci_schema *schema = rsci_schema_of(local->type);
    struct rsci_record record = *local;
    bool spans_jump = false;
    for (size_t i = 0; i < schema->field_count; i++) {
        int64_t *time = &record.cells[i].signed_number;
        if (is_local_time(schema, local, i)) {
            *time = rsci_node_clock_corrected(clock, *time);
            spans_jump |= changed_places(schema, local, &record, i);
        } else if (schema->fields[i].type == RSCI_FIELD_JOB_TIME && *time != RSCI_ABSENT) {
            *time = rsci_bounded_time(*time);
        }
    }
    for (size_t i = 1; spans_jump && i < schema->field_count; i++) {
        if (is_local_time(schema, local, i))
            record.cells[i].signed_number =
                rsci_bounded_time(record.time - rsci_bounded_time(local->time) +
                                  rsci_bounded_time(local->cells[i].signed_number));
    }
    return record;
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
