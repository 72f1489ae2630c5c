#include "tools/export/model/events.h"

#include "tools/export/model/handles.h"
#include "tools/load/handles.h"

static void index_event(struct rsci_reading *reading, uint64_t event, uint64_t row)
{
    rsci_index_add(&reading->items->events,
                   (struct rsci_index_row){.handle = event, .rank = row, .thread = RSCI_NO_THREAD});
}

/* Nothing waits for itself. */
static uint64_t other_than(uint64_t own, uint64_t event)
{
    return event == own ? 0 : event;
}

void rsci_put_operation(struct rsci_reading *reading, struct rsci_operation_item *item,
                        bool is_guessed)
{
    if (!item->finish)
        item->finish = rsci_made_up_event(reading->site->node, reading->items->rows);
    item->precondition = other_than(item->finish, item->precondition);
    item->creator.finish = other_than(item->finish, item->creator.finish);
    item->created = rsci_reading_cut(reading, item->created);
    item->ready = rsci_reading_cut(reading, item->ready);
    item->started = rsci_reading_cut(reading, item->started);
    item->ended = rsci_reading_cut(reading, item->ended);
    uint64_t row = RSCI_PUT(reading, OPERATION, *item);
    rsci_index_add(&reading->items->events,
                   (struct rsci_index_row){.handle = item->finish,
                                           .rank = row + (is_guessed ? RSCI_GUESSED_RANK : 0),
                                           .node = reading->site->node,
                                           .thread = item->thread,
                                           .started = item->started,
                                           .ended = item->ended});
}

void rsci_read_transfer(struct rsci_reading *reading, const struct rsci_operation_record *record)
{
    /* A copy to another node has ended only when its last byte is known to be there. */
    int64_t ended = RSCI_MAX(RSCI_MAX(record->ended, record->time), record->started);
    if (record->started == RSCI_ABSENT || !rsci_reading_shows(reading, record->started, ended))
        return;
    bool is_copy = record->op_type == RSC_OP_TYPE_COPY;
    int64_t ready = rsci_no_later(record->ready, record->started);
    struct rsci_operation_item item = {
        .type = is_copy ? RSC_OP_TYPE_COPY : RSC_OP_TYPE_FILL,
        .name = rsci_reading_kind_name(reading, record->kind),
        .weight = RSCI_MAX(record->weight, 1),
        .finish = record->finish,
        .precondition = record->precondition,
        .creator.finish = record->creator,
        .result = record->result == RSC_OP_SUCCEEDED ? RSC_OP_SUCCEEDED : RSC_OP_FAILED,
        .created = rsci_no_later(record->created, ready),
        .ready = ready,
        .started = record->started,
        .ended = ended,
        .thread = RSCI_NO_THREAD,
        .bytes = record->bytes,
        .source_memory = is_copy ? record->source_memory : 0,
        .target_memory = record->target_memory,
        .source_instance = is_copy ? record->source_instance : 0,
        .target_instance = record->target_instance,
    };
    rsci_reading_name_memory(reading, item.source_memory, NULL);
    rsci_reading_name_memory(reading, item.target_memory, NULL);
    rsci_put_operation(reading, &item, false);
}

static void read_trigger(struct rsci_reading *reading, const struct rsci_trigger_record *record)
{
    int64_t called = rsci_no_later(record->called, record->time);
    if (!record->event || !rsci_reading_shows(reading, called, record->time))
        return;
    struct rsci_trigger_item trigger = {
        .event = record->event,
        .is_merger = record->is_merger != 0,
        .cause = other_than(record->event, record->cause),
        .caller.finish = record->caller,
        .called = rsci_reading_cut(reading, called),
    };
    index_event(reading, trigger.event, RSCI_PUT(reading, TRIGGER, trigger));
}

/* One whose arrivals were not all timed has no last arrival. */
static void read_generation(struct rsci_reading *reading,
                            const struct rsci_generation_record *record)
{
    const struct rsci_site *site = reading->site;
    uint64_t event = record->barrier + record->generation;
    int64_t arrived = rsci_no_later(record->arrived, record->time);
    int64_t first_arrived = rsci_no_later(record->first_arrived, arrived);
    if (!event || (uint64_t)record->last_node >= site->run->node_count ||
        !rsci_reading_shows(reading, first_arrived, record->time))
        return;
    bool knows_call = record->called != RSCI_ABSENT || !record->precondition;
    struct rsci_generation_item generation = {
        .event = event,
        .generation = record->generation,
        .last_node = site->first_node + (uint32_t)record->last_node,
        .precondition = other_than(event, record->precondition),
        .caller.finish = knows_call ? record->operation : 0,
        .first_arrived = rsci_reading_cut(reading, first_arrived),
        .called = rsci_reading_cut(reading, rsci_no_later(record->called, arrived)),
        .arrived = rsci_reading_cut(reading, arrived),
        .triggered = rsci_reading_cut(reading, record->time),
    };
    index_event(reading, event, RSCI_PUT(reading, GENERATION, generation));
}

static void read_notice(struct rsci_reading *reading, const struct rsci_notified_record *record)
{
    int64_t triggered = rsci_no_later(record->triggered, record->time);
    if (!rsci_reading_shows(reading, triggered, record->time))
        return;
    uint32_t owner = rsci_handle_maker(record->barrier);
    struct rsci_notice_item notice = {
        .event = record->barrier + record->generation,
        .generation = record->generation,
        .owner = owner < reading->scene->node_count ? owner : reading->site->first_node,
        .triggered = rsci_reading_cut(reading, triggered),
        .notified = rsci_reading_cut(reading, record->time),
    };
    RSCI_PUT(reading, NOTICE, notice);
}

void rsci_read_event(struct rsci_reading *reading, const struct rsci_record *local)
{
    struct rsci_record record = rsci_reading_record(reading, local);
    if (record.type == RSCI_RECORD_TRIGGER)
        read_trigger(reading, &record.trigger);
    else if (record.type == RSCI_RECORD_GENERATION)
        read_generation(reading, &record.generation);
    else if (record.type == RSCI_RECORD_NOTIFIED)
        read_notice(reading, &record.notified);
    else if (*record.barrier.name)
        rsci_index_add(
            &reading->items->barrier_names,
            (struct rsci_index_row){.handle = record.barrier.barrier,
                                    .name = rsci_items_name(reading->items, record.barrier.name)});
}
