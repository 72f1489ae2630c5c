#include "tools/export/model/tasks.h"

#include <stdlib.h>

#include "tools/export/model/open_task.h"

/* From the end of a stretch to the wait that ended it. */
#define LONGEST_HANDOVER_NS (10 * RSCI_MS)

enum {
    MOST_OPEN_TASKS = 16384 /* each has a kernel thread, so only a damaged log has as many */
};

static void set_due(struct rsci_sweep *sweep, struct rsci_open_task *task, int64_t time)
{
    rsci_heap_remove(&task->due);
    rsci_heap_insert(&sweep->open, &task->due, rsci_time_key(time));
}

static void unpark(struct rsci_sweep *sweep, struct rsci_open_task *task)
{
    if (task->thread->parked == task)
        task->thread->parked = NULL;
    if (sweep->last_parked == task)
        sweep->last_parked = NULL;
}

static void forget(struct rsci_sweep *sweep, struct rsci_open_task *task, uint64_t finish)
{
    unpark(sweep, task);
    if (finish && rsci_map_get(&sweep->by_finish, finish) == task)
        rsci_map_remove(&sweep->by_finish, finish);
    rsci_heap_remove(&task->due);
    sweep->open_count--;
    rsci_buffer_fini(&task->waits);
    free(task);
}

static void close_task(struct rsci_reading *reading, struct rsci_open_task *task)
{
    uint64_t finish = task->item.finish;
    rsci_open_task_put(reading, task);
    forget(reading->sweep, task, finish);
}

static void end_displacement(struct rsci_reading *reading, struct rsci_open_task *task, int64_t now,
                             bool resumes)
{
    rsci_list_remove(&task->in_displaced);
    /* Even a task of no length may not lie in the middle of another. */
    if (now > task->displaced_at || (resumes && now > task->item.started && now < task->item.ended))
        rsci_open_task_add_wait(reading, task,
                                (struct rsci_wait_item){0, task->displaced_at, now, now});
}

static void take_thread(struct rsci_reading *reading, struct rsci_open_task *task, int64_t now)
{
    struct rsci_thread *thread = task->thread;
    struct rsci_open_task *parked = thread->parked;
    if (parked && parked != task && !parked->item.finish)
        close_task(reading, parked); /* no wait can come for it now */
    else if (parked)
        unpark(reading->sweep, parked);
    struct rsci_open_task *before = thread->running;
    /* A stretch that seemed to begin just before its own task. */
    if (before && before->is_loose && !before->item.finish && !task->is_loose &&
        before->item.name == task->item.name && before->item.ended <= task->item.ended) {
        forget(reading->sweep, before, 0);
    } else if (before) {
        before->state = RSCI_TASK_DISPLACED;
        before->displaced_at = now;
        rsci_list_insert_after(&thread->displaced, &before->in_displaced);
    }
    thread->running = task;
    task->state = RSCI_TASK_RUNNING;
    set_due(reading->sweep, task, task->item.ended);
}

static void leave_thread(struct rsci_reading *reading, struct rsci_open_task *task, int64_t now)
{
    struct rsci_thread *thread = task->thread;
    if (task->state == RSCI_TASK_DISPLACED)
        end_displacement(reading, task, now, false);
    if (task->state != RSCI_TASK_RUNNING)
        return;
    thread->running = RSCI_LIST_FIRST(&thread->displaced, struct rsci_open_task, in_displaced);
    if (thread->running) {
        end_displacement(reading, thread->running, now, true);
        thread->running->state = RSCI_TASK_RUNNING;
    }
}

/* While it is its thread's `parked`, nothing else has run there since its end so far. */
static void park(struct rsci_reading *reading, struct rsci_open_task *task)
{
    struct rsci_thread *thread = task->thread;
    if (thread->running && !task->item.finish) {
        close_task(reading, task);
        return;
    }
    task->state = RSCI_TASK_PARKED;
    set_due(reading->sweep, task, RSCI_FARTHEST_NS);
    if (thread->running)
        return;
    if (thread->parked && !thread->parked->item.finish)
        close_task(reading, thread->parked);
    thread->parked = task;
    if (!task->item.finish)
        reading->sweep->last_parked = task;
}

static void come_due(struct rsci_reading *reading, struct rsci_open_task *task)
{
    int64_t now = (int64_t)(task->due.key >> 2) - RSCI_FARTHEST_NS;
    if (task->state == RSCI_TASK_WAITING && !task->is_loose) {
        take_thread(reading, task, now);
        return;
    }
    bool parks = task->is_loose && !task->item.unfinished && task->state != RSCI_TASK_PARKED;
    task->has_resumed = task->state == RSCI_TASK_WAITING;
    leave_thread(reading, task, now);
    if (parks)
        park(reading, task);
    else
        close_task(reading, task);
}

/* Does what is due up to and at that time. */
static void advance(struct rsci_reading *reading, int64_t time)
{
    struct rsci_heap *open = &reading->sweep->open;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a task leaves the heap before it is freed */
    while (open->least && open->least->key <= rsci_time_key(time))
        come_due(reading, RSCI_CONTAINER(open->least, struct rsci_open_task, due));
}

static void set_finish(struct rsci_sweep *sweep, struct rsci_open_task *task, uint64_t finish)
{
    task->item.finish = finish;
    if (finish && !rsci_map_get(&sweep->by_finish, finish) &&
        rsci_map_put(&sweep->by_finish, finish, task) != RSC_OK)
        rsci_out_of_memory();
}

static struct rsci_open_task *open_task(struct rsci_sweep *sweep, struct rsci_thread *thread,
                                        const struct rsci_row *row)
{
    if (!thread || sweep->open_count == MOST_OPEN_TASKS)
        return NULL;
    struct rsci_open_task *task = rsci_allocate(sizeof *task);
    task->thread = thread;
    task->item = (struct rsci_operation_item){
        .type = RSC_OP_TYPE_TASK,
        .name = row->name,
        .weight = row->weight,
        .result = row->result,
        .unfinished = row->unfinished,
        .created = row->started,
        .ready = row->started,
        .started = row->started,
        .ended = row->ended,
        .thread = thread->item.thread,
    };
    rsci_heap_insert(&sweep->open, &task->due, rsci_time_key(row->ended));
    sweep->open_count++;
    return task;
}

void rsci_tasks_start(struct rsci_reading *reading, const struct rsci_row *row)
{
    advance(reading, row->started);
    struct rsci_thread *thread =
        rsci_thread_of_task(reading, row->task.processor, row->started, row->ended);
    struct rsci_open_task *task = open_task(reading->sweep, thread, row);
    if (!task)
        return;
    set_finish(reading->sweep, task, row->task.finish);
    task->item.precondition = row->task.precondition;
    task->item.creator.finish = row->task.creator;
    task->item.created = row->task.created;
    task->item.ready = row->task.ready;
    take_thread(reading, task, row->started);
}

static struct rsci_open_task *waiting_task(struct rsci_reading *reading, const struct rsci_row *row)
{
    struct rsci_sweep *sweep = reading->sweep;
    advance(reading, row->started);
    struct rsci_open_task *task = rsci_map_get(&sweep->by_finish, row->wait.finish);
    struct rsci_open_task *loose = sweep->last_parked;
    if (task || !loose || row->started - loose->item.ended > LONGEST_HANDOVER_NS)
        return task;
    sweep->last_parked = NULL;
    set_finish(sweep, loose, row->wait.finish);
    return loose;
}

void rsci_tasks_block(struct rsci_reading *reading, const struct rsci_row *row)
{
    struct rsci_open_task *task = waiting_task(reading, row);
    if (!task || task->state == RSCI_TASK_WAITING)
        return;
    struct rsci_wait_item wait = {row->wait.event, row->started, row->wait.ready, row->ended};
    if (task->state == RSCI_TASK_PARKED && task->thread->parked != task)
        wait.blocked = task->item.ended;
    if (task->is_loose)
        task->item.ended = wait.resumed;
    wait.resumed = RSCI_MIN(wait.resumed, task->item.ended);
    wait.ready = RSCI_MIN(wait.ready, wait.resumed);
    unpark(reading->sweep, task);
    leave_thread(reading, task, row->started);
    rsci_open_task_add_wait(reading, task, wait);
    task->state = RSCI_TASK_WAITING;
    set_due(reading->sweep, task, wait.resumed);
}

void rsci_tasks_stretch(struct rsci_reading *reading, struct rsci_thread *thread,
                        const struct rsci_row *row)
{
    advance(reading, row->started);
    /* In a sample, the tasks that were drawn stand for those of the stretches too. */
    if ((thread->running && !thread->running->is_loose) ||
        (reading->sweep->logs_operations && (row->weight > 1 || row->started == row->ended)))
        return;
    struct rsci_open_task *task = thread->parked;
    if (task && task->has_resumed && task->item.name == row->name) {
        task->item.ended = row->ended;
        task->item.unfinished = row->unfinished;
    } else if (!(task = open_task(reading->sweep, thread, row))) {
        return;
    }
    task->is_loose = true;
    take_thread(reading, task, row->started);
}

void rsci_tasks_end(struct rsci_reading *reading)
{
    advance(reading, RSCI_FARTHEST_NS);
    rsci_map_fini(&reading->sweep->by_finish, NULL);
}
