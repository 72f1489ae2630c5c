#include "tools/export/model/open_task.h"

#include "tools/export/model/events.h"

enum {
    MOST_WAITS = 1 << 20 /* of one task, since they are held together */
};

void rsci_open_task_add_wait(struct rsci_reading *reading, struct rsci_open_task *task,
                             struct rsci_wait_item wait)
{
    if (!task->has_waited)
        task->first_blocked = wait.blocked;
    task->has_waited = true;
    if (!rsci_reading_shows(reading, wait.blocked, wait.resumed))
        return;
    size_t count = RSCI_BUFFER_COUNT(&task->waits, struct rsci_wait_item);
    if (count < MOST_WAITS) {
        *(struct rsci_wait_item *)rsci_array_add(&task->waits, sizeof wait) = wait;
        return;
    }
    struct rsci_wait_item *last =
        &RSCI_BUFFER_ITEMS(&task->waits, struct rsci_wait_item)[count - 1];
    *last = (struct rsci_wait_item){0, last->blocked, wait.ready, wait.resumed};
}

/* Its record would be in the log if it had ended, unless records were lost or not always kept. */
static bool is_still_blocked(const struct rsci_reading *reading)
{
    const struct rsci_node_log *log = reading->site->log;
    return !log->audit.final && !reading->sweep->has_gaps && !log->level_changed[RSC_DOMAIN_OPS] &&
           log->levels[RSC_DOMAIN_OPS] >= RSC_LEVEL_TRACE;
}

/* By its handle, or else by its name, if the census has only one such. */
static const struct rsci_blocked_task *in_census(const struct rsci_reading *reading,
                                                 const struct rsci_operation_item *task)
{
    const struct rsci_sweep *sweep = reading->sweep;
    const struct rsci_blocked_task *all =
        RSCI_BUFFER_ITEMS(&sweep->blocked, struct rsci_blocked_task);
    const struct rsci_blocked_task *found = NULL;
    if (rsci_reading_time(reading, sweep->census_time) < task->ended)
        return NULL;
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&sweep->blocked, struct rsci_blocked_task); i++) {
        if (task->finish ? all[i].finish != task->finish : all[i].name != task->name)
            continue;
        if (found)
            return NULL;
        found = &all[i];
    }
    return found;
}

static void block_to_the_end(struct rsci_reading *reading, struct rsci_open_task *task)
{
    struct rsci_operation_item *item = &task->item;
    bool has_operations = reading->sweep->logs_operations || reading->sweep->blocked.size > 0;
    if (!has_operations || !is_still_blocked(reading) || item->ended >= reading->end)
        return;
    const struct rsci_blocked_task *blocked = in_census(reading, item);
    if (blocked)
        item->finish = blocked->finish;
    rsci_open_task_add_wait(reading, task,
                            (struct rsci_wait_item){blocked ? blocked->event : 0, item->ended,
                                                    reading->end, reading->end});
    item->ended = reading->end;
    item->unfinished = true;
}

static void put_wait(struct rsci_reading *reading, struct rsci_wait_item wait)
{
    wait.blocked = rsci_reading_cut(reading, wait.blocked);
    wait.ready = rsci_reading_cut(reading, wait.ready);
    wait.resumed = rsci_reading_cut(reading, wait.resumed);
    RSCI_PUT(reading, WAIT, wait);
}

/* Where -prof:keep has removed a task's early waits, it must not seem to have run all that time. */
static void put_removed_waits(struct rsci_reading *reading, int64_t started, int64_t first_blocked)
{
    int64_t until = RSCI_MIN(reading->detail_start, first_blocked);
    if (started < until && rsci_reading_shows(reading, started, until))
        put_wait(reading, (struct rsci_wait_item){0, started, until, until});
}

void rsci_open_task_put(struct rsci_reading *reading, struct rsci_open_task *task)
{
    if (task->is_loose && !task->item.unfinished)
        block_to_the_end(reading, task);
    if (!rsci_reading_shows(reading, task->item.started, task->item.ended))
        return;
    const struct rsci_wait_item *waits = RSCI_BUFFER_ITEMS(&task->waits, struct rsci_wait_item);
    if (task->has_waited)
        put_removed_waits(reading, task->item.started, task->first_blocked);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&task->waits, struct rsci_wait_item); i++)
        put_wait(reading, waits[i]);
    rsci_put_operation(reading, &task->item, task->is_loose);
}
