#include "profiling/monitor/interim.h"

#include "profiling/record/barrier.h"

/* Making a file is dear on a parallel file system, so a small one lasts a good many flushes. */
#define LEAST_FILE_BYTES (32 * RSCI_KIB)

enum {
    GROWTH_OF_A_FILE = 8
};

void rsci_interim_init(struct rsci_interim *interim)
{
    for (enum rsci_due due = 0; due < RSCI_DUE_NOW; due++)
        rsci_latest_init(&interim->held[due]);
}

void rsci_interim_fini(struct rsci_interim *interim)
{
    for (enum rsci_due due = 0; due < RSCI_DUE_NOW; due++)
        rsci_latest_fini(&interim->held[due]);
    rsci_batch_fini(&interim->batch);
}

/* These are made whether or not they have changed, so the log is never owed an old one. */
static bool is_taken_each_time(enum rsci_record_type type)
{
    return type == RSCI_RECORD_AUDIT || type == RSCI_RECORD_PULSE || type == RSCI_RECORD_EPISODE;
}

bool rsci_interim_hold(struct rsci_interim *interim, enum rsci_due due, enum rsci_record_type type,
                       const void *record)
{
    if (!rsci_record_is_total(type) && !is_taken_each_time(type))
        return false;
    struct rsci_record whole = rsci_record_of(type, record);
    for (struct rsci_latest *held = interim->held; held < interim->held + RSCI_DUE_NOW; held++) {
        if (!rsci_list_empty(&held->rows[type]))
            rsci_latest_remove(held, rsci_latest_find(held, &whole));
    }
    bool has_ended = type == RSCI_RECORD_EPISODE && !whole.episode.ongoing;
    return due != RSCI_DUE_NOW && !has_ended && rsci_latest_put(&interim->held[due], &whole);
}

static void release_row(struct rsci_latest *held, struct rsci_latest_row *row, int64_t now,
                        struct rsci_sink log)
{
    row->record.time = now;
    if (rsci_record_is_total(row->record.type))
        rsci_sink_add(log, row->record.type, row->record.cells);
    rsci_latest_remove(held, row);
}

void rsci_interim_release(struct rsci_interim *interim, enum rsci_due due, int64_t now,
                          struct rsci_sink log)
{
    for (enum rsci_record_type type = 0; type < RSCI_RECORD_TYPES_END; type++) {
        RSCI_LATEST_EACH (row, &interim->held[due], type)
            release_row(&interim->held[due], row, now, log);
    }
}

static void release_like(struct rsci_interim *interim, const struct rsci_record *like, int64_t now,
                         struct rsci_sink log)
{
    for (enum rsci_due due = 0; due < RSCI_DUE_NOW; due++) {
        struct rsci_latest_row *row = rsci_latest_find(&interim->held[due], like);
        if (row)
            release_row(&interim->held[due], row, now, log);
    }
}

void rsci_interim_release_barrier(struct rsci_interim *interim, const rsc_barrier_probe *probe,
                                  int64_t now, struct rsci_sink log)
{
    /* Each of a barrier's records starts with its handle. */
    struct rsci_record like = {probe->is_owner ? RSCI_RECORD_BARRIER : RSCI_RECORD_BARRIER_NOTICES,
                               .barrier = {.barrier = probe->id}};
    release_like(interim, &like, now, log);
    like.type = RSCI_RECORD_BARRIER_LATE;
    for (const struct rsci_latecomer *late =
             atomic_load_explicit(&probe->latecomers, memory_order_acquire);
         late; late = late->next) {
        if (rsci_latecomer_read(late, &like.barrier_late))
            release_like(interim, &like, now, log);
    }
}

void rsci_interim_renew(struct rsci_interim *interim, struct rsci_sink file)
{
    if (interim->file_bytes < RSCI_MAX(LEAST_FILE_BYTES, GROWTH_OF_A_FILE * interim->fresh_bytes))
        return;
    interim->is_fresh = true;
    interim->file_bytes = 0;
    for (enum rsci_due due = 0; due < RSCI_DUE_NOW; due++) {
        for (enum rsci_record_type type = 0; type < RSCI_RECORD_TYPES_END; type++) {
            RSCI_LATEST_EACH (row, &interim->held[due], type)
                rsci_sink_add(file, type, row->record.cells);
        }
    }
    interim->fresh_bytes = interim->file_bytes + rsci_batch_bytes(&interim->batch);
}
