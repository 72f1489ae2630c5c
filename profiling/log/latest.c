#include "profiling/log/latest.h"

#include <stdlib.h>

#include "base/hash.h"
#include "profiling/log/copy.h"

#define FIELD(name, field) \
    (1U << offsetof(struct rsci_##name##_record, field) / sizeof(union rsci_cell))

static const struct {
    enum {
        ITEM,
        FACT,
        TOTAL
    } nature;
    unsigned subject; /* a bit for each field that says what the record is about */
} types[RSCI_RECORD_TYPES_END] = {
    [RSCI_RECORD_SCHEMA] = {FACT, FIELD(schema, record) | FIELD(schema, column)},
    [RSCI_RECORD_RUN] = {FACT, 0},
    [RSCI_RECORD_META] = {TOTAL, FIELD(meta, key) | FIELD(meta, author)},
    [RSCI_RECORD_CLOCK] = {FACT, 0},
    [RSCI_RECORD_KIND] = {FACT, FIELD(kind, id)},
    [RSCI_RECORD_THREAD] = {FACT, FIELD(thread, thread)},
    [RSCI_RECORD_AUDIT] = {FACT, 0},
    /* Each level that a domain has been at says what its totals cover. */
    [RSCI_RECORD_LEVEL] = {FACT, FIELD(level, domain) | FIELD(level, level)},
    [RSCI_RECORD_THREAD_TIME] = {TOTAL, FIELD(thread_time, thread)},
    [RSCI_RECORD_KIND_TIME] = {TOTAL, FIELD(kind_time, kind)},
    [RSCI_RECORD_TRAFFIC] = {TOTAL, FIELD(traffic, peer) | FIELD(traffic, kind)},
    [RSCI_RECORD_LINK] = {TOTAL, FIELD(link, peer)},
    [RSCI_RECORD_EPISODE] = {FACT, FIELD(episode, start) | FIELD(episode, peer)},
    [RSCI_RECORD_BARRIER] = {TOTAL, FIELD(barrier, barrier)},
    [RSCI_RECORD_BARRIER_LATE] = {TOTAL,
                                  FIELD(barrier_late, barrier) | FIELD(barrier_late, last_node)},
    [RSCI_RECORD_BARRIER_NOTICES] = {TOTAL, FIELD(barrier_notices, barrier)},
    [RSCI_RECORD_BARRIER_UNFINISHED] = {FACT, FIELD(barrier_unfinished, barrier)},
    [RSCI_RECORD_MESSAGE_TIME] = {TOTAL, FIELD(message_time, kind)},
    [RSCI_RECORD_MEMORY] = {TOTAL, FIELD(memory, memory)},
    [RSCI_RECORD_REGION_TIME] = {TOTAL, FIELD(region_time, kind)},
    [RSCI_RECORD_COUNTER] = {TOTAL, FIELD(counter, kind)},
    [RSCI_RECORD_SET] = {FACT, FIELD(set, name) | FIELD(set, set_type) | FIELD(set, change) |
                                   FIELD(set, processor)},
    [RSCI_RECORD_PULSE] = {FACT, 0},
};

bool rsci_record_is_replaceable(enum rsci_record_type type)
{
    return types[type].nature != ITEM;
}

bool rsci_record_is_total(enum rsci_record_type type)
{
    return types[type].nature == TOTAL;
}

/* Among a million subjects, the chance that two share a hash is 1 in 10^7. */
static uint64_t subject_of(const struct rsci_record *record)
{
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    uint64_t hash = rsci_hash_number(record->type);
    for (size_t i = 1; i < schema->field_count; i++) {
        if (!(types[record->type].subject >> i & 1))
            continue;
        if (schema->fields[i].type != RSCI_FIELD_TEXT)
            hash = rsci_hash_number(hash + record->cells[i].number);
        else
            for (const char *byte = record->cells[i].text; *byte; byte++)
                hash = rsci_hash_number(hash + (unsigned char)*byte);
    }
    return hash | 1;
}

void rsci_latest_init(struct rsci_latest *latest)
{
    latest->by_subject = (struct rsci_map){0};
    for (size_t type = 0; type < RSCI_RECORD_TYPES_END; type++)
        rsci_list_init(&latest->rows[type]);
}

void rsci_latest_fini(struct rsci_latest *latest)
{
    rsci_map_fini(&latest->by_subject, free);
}

static void free_row(struct rsci_latest_row *row)
{
    if (row)
        rsci_list_remove(&row->in_type);
    free(row);
}

bool rsci_latest_put(struct rsci_latest *latest, const struct rsci_record *record)
{
    struct rsci_latest_row *row =
        malloc(offsetof(struct rsci_latest_row, record) + rsci_record_copy_bytes(record));
    uint64_t subject = subject_of(record);
    struct rsci_latest_row *replaced = rsci_map_get(&latest->by_subject, subject);
    if (!row || rsci_map_put(&latest->by_subject, subject, row) != RSC_OK) {
        free(row);
        return false;
    }
    row->subject = subject;
    rsci_record_copy_to(record, &row->record);
    rsci_list_append(&latest->rows[record->type], &row->in_type);
    free_row(replaced);
    return true;
}

struct rsci_latest_row *rsci_latest_find(const struct rsci_latest *latest,
                                         const struct rsci_record *record)
{
    return rsci_map_get(&latest->by_subject, subject_of(record));
}

void rsci_latest_remove(struct rsci_latest *latest, struct rsci_latest_row *row)
{
    if (row)
        rsci_map_remove(&latest->by_subject, row->subject);
    free_row(row);
}
