#include "profiling/log/recap.h"

#include <string.h>

#include "base/buffer.h"
#include "profiling/log/decode.h"
#include "profiling/log/merging.h"

void rsci_recap_init(struct rsci_recap *recap, uint32_t node)
{
    *recap = (struct rsci_recap){.node = node};
    rsci_latest_init(&recap->latest);
}

void rsci_recap_fini(struct rsci_recap *recap)
{
    rsci_latest_fini(&recap->latest);
    rsci_map_fini(&recap->ended_barriers, NULL);
}

static void undo_set_changes(struct rsci_latest *latest, const struct rsci_set_record *ending)
{
    RSCI_LATEST_EACH (row, latest, RSCI_RECORD_SET) {
        const struct rsci_set_record *made = &row->record.set;
        bool is_undone = ending->change == RSCI_SET_DELETED ||
                         (made->change == RSCI_SET_JOINED && made->processor == ending->processor);
        if (is_undone && made->set_type == ending->set_type &&
            strcmp(made->name, ending->name) == 0)
            rsci_latest_remove(latest, row);
    }
}

static void note_record(void *context, const struct rsci_record *record)
{
    struct rsci_recap *recap = context;
    if (record->type == RSCI_RECORD_SET &&
        (record->set.change == RSCI_SET_LEFT || record->set.change == RSCI_SET_DELETED))
        undo_set_changes(&recap->latest, &record->set);
    else if (record->type == RSCI_RECORD_EPISODE && record->episode.withdrawn)
        rsci_latest_remove(&recap->latest, rsci_latest_find(&recap->latest, record));
    else if (rsci_record_is_replaceable(record->type))
        recap->forgotten += !rsci_latest_put(&recap->latest, record);
}

void rsci_recap_note_body(struct rsci_recap *recap, struct rsc_bytes body)
{
    uint64_t unknown = 0;
    recap->forgotten += rsci_decode_body(body, note_record, recap, &unknown) != RSC_OK;
}

void rsci_recap_note_ended_barriers(struct rsci_recap *recap, struct rsc_bytes handles)
{
    struct rsci_cursor cursor = rsci_cursor_over(handles);
    /* One that finds no memory is merely never merged. */
    for (uint64_t handle; rsci_cursor_read(&cursor, &handle, sizeof handle) &&
                          rsci_map_put(&recap->ended_barriers, handle, recap) == RSC_OK;)
        continue;
}

void rsci_recap_condense(struct rsci_recap *recap, size_t most_records)
{
    rsci_merge_barriers(recap, most_records);
    rsci_merge_episodes(recap, most_records);
}
