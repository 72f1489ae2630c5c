#include "tools/export/model/instances.h"

#include <string.h>

#include "tools/export/model/handles.h"

/* Rows are items, with the instance as their key. That of a release has `was_freed` set. */
_Static_assert(offsetof(struct rsci_instance_item, instance) == 0, "the key comes first");

void rsci_instances_begin(struct rsci_reading *reading)
{
    reading->instances = RSCI_SORTER(struct rsci_instance_item, &reading->items->failed);
}

void rsci_instances_add(struct rsci_reading *reading, const struct rsci_operation_record *record)
{
    if (!record->target_instance || record->result != RSC_OP_SUCCEEDED)
        return;
    struct rsci_instance_item row = {
        .instance = record->target_instance,
        .memory = record->target_memory,
        .bytes = record->bytes,
        .ready_event = record->finish,
        .precondition = record->precondition,
        .creator.finish = record->creator,
        .was_freed = record->op_type == RSC_OP_TYPE_RELEASE,
        .created = rsci_no_later(record->created, record->time),
        .ready = record->time,
        .freed = record->time,
    };
    if (row.was_freed || row.memory)
        rsci_sorter_add(&reading->instances, &row);
}

struct joining {
    struct rsci_reading *reading;
    uint64_t instance;
    struct rsci_instance_item allocation; /* the earliest; `instance` is 0 if there is none */
    int64_t freed;                        /* by the earliest release, or INT64_MAX */
    uint64_t freed_event;
};

static void put_instance(const struct joining *joining)
{
    struct rsci_reading *reading = joining->reading;
    struct rsci_instance_item item = joining->allocation;
    item.was_freed = joining->freed != INT64_MAX;
    item.freed_event = joining->freed_event;
    item.freed = RSCI_MAX(item.was_freed ? joining->freed : reading->end, item.ready);
    if (!item.instance || !rsci_reading_shows(reading, item.ready, item.freed))
        return;
    if (!item.ready_event)
        item.ready_event = rsci_made_up_event(reading->site->node, reading->items->rows);
    if (item.precondition == item.ready_event)
        item.precondition = 0;
    item.created = rsci_reading_cut(reading, item.created);
    item.ready = rsci_reading_cut(reading, item.ready);
    item.freed = rsci_reading_cut(reading, item.freed);
    rsci_reading_name_memory(reading, item.memory, NULL);
    uint64_t row = RSCI_PUT(reading, INSTANCE, item);
    rsci_index_add(
        &reading->items->instances,
        (struct rsci_index_row){.handle = item.instance, .rank = row, .event = item.ready_event});
}

static void join(void *context, const void *words)
{
    struct joining *joining = context;
    struct rsci_instance_item row;
    memcpy(&row, words, sizeof row);
    if (row.instance != joining->instance) {
        put_instance(joining);
        *joining = (struct joining){joining->reading, row.instance, .freed = INT64_MAX};
    }
    if (row.was_freed && row.freed < joining->freed) {
        joining->freed = row.freed;
        joining->freed_event = row.ready_event;
    }
    if (!row.was_freed && (!joining->allocation.instance || row.ready < joining->allocation.ready))
        joining->allocation = row;
}

void rsci_instances_end(struct rsci_reading *reading)
{
    struct joining joining = {.reading = reading};
    rsci_sorter_drain(&reading->instances, join, &joining);
    put_instance(&joining);
}
