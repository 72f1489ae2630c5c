/* Of the records that a later one replaces, the latest about each subject. */
#ifndef PROFILING_LOG_LATEST_H
#define PROFILING_LOG_LATEST_H

#include "base/list.h"
#include "base/map.h"
#include "profiling/log/records.h"

struct rsci_latest_row {
    struct rsci_list in_type;
    uint64_t subject;
    struct rsci_record record; /* its text and lists follow */
};

struct rsci_latest {
    struct rsci_map by_subject;
    struct rsci_list rows[RSCI_RECORD_TYPES_END]; /* each in the order that they were put */
};

bool rsci_record_is_replaceable(enum rsci_record_type type);
/* Whether it also stays true until it is replaced, and says nothing of its own time. */
bool rsci_record_is_total(enum rsci_record_type type);

void rsci_latest_init(struct rsci_latest *latest);
void rsci_latest_fini(struct rsci_latest *latest);

/* Copies a replaceable record. False if memory ran out. */
bool rsci_latest_put(struct rsci_latest *latest, const struct rsci_record *record);
/* The row that this record would replace, or NULL. */
struct rsci_latest_row *rsci_latest_find(const struct rsci_latest *latest,
                                         const struct rsci_record *record);
/* `row` may be NULL. */
void rsci_latest_remove(struct rsci_latest *latest, struct rsci_latest_row *row);

/* The body may remove the current row. */
#define RSCI_LATEST_EACH(row, latest, type) \
    RSCI_LIST_EACH (row, &(latest)->rows[type], struct rsci_latest_row, in_type)

#endif
