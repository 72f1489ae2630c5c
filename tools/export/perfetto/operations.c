/* What waits for events and triggers them: operations, instances and barriers. */
#include "tools/export/perfetto/causes.h"
#include "tools/export/perfetto/drawing.h"

/* Opens a mark inside the task that made a call. False if that is not in the trace. */
static bool open_call(struct rsci_pf_canvas *canvas, const struct rsci_task_place *caller,
                      enum rsci_pf_shape shape, const char *name, int64_t time)
{
    if (!caller->finish || !rsci_pf_is_true_time(canvas, time))
        return false;
    rsci_pf_open(canvas,
                 rsci_pf_track(&canvas->tracks, caller->node, RSCI_PF_ON_THREAD, caller->thread),
                 shape, name, time, time);
    return true;
}

/* Returns the arrow from the mark, or 0. */
static uint64_t draw_call(struct rsci_pf_canvas *canvas, const struct rsci_task_place *caller,
                          enum rsci_pf_shape shape, const char *name, int64_t time)
{
    if (!open_call(canvas, caller, shape, name, time))
        return 0;
    uint64_t arrow = rsci_pf_arrow_out(canvas);
    rsci_pf_close(canvas);
    return arrow;
}

static void put_outcome(struct rsci_pf_canvas *canvas, const struct rsci_operation_item *item)
{
    rsci_pf_flag(canvas, RSCI_PF_ARG_UNFINISHED, item->unfinished);
    if (item->unfinished)
        return;
    if (item->result == RSC_OP_FAILED)
        rsci_pf_text(canvas, RSCI_PF_ARG_RESULT, "failed");
    rsci_pf_triggers(canvas, item->finish);
}

static void draw_wait(struct rsci_pf_canvas *canvas, const struct rsci_operation_item *task,
                      const struct rsci_wait_item *wait)
{
    if (wait->blocked == wait->resumed && !rsci_pf_is_true_time(canvas, wait->blocked))
        return;
    rsci_pf_open(canvas, rsci_pf_here(canvas, RSCI_PF_ON_WAITS, task->thread), RSCI_PF_AS_WAIT,
                 task->name, wait->blocked, wait->resumed);
    rsci_pf_handle(canvas, RSCI_PF_ARG_FINISH, task->finish);
    rsci_pf_handle(canvas, RSCI_PF_ARG_EVENT, wait->event);
    rsci_pf_weight(canvas, task->weight);
    rsci_pf_flag(canvas, RSCI_PF_ARG_UNFINISHED, task->unfinished && wait->resumed == task->ended);
    rsci_pf_close(canvas);
}

/* The stretch before the wait of that index, or after the last. */
struct stretch {
    uint64_t behind; /* an event */
    int64_t ready;
    int64_t started;
    int64_t ended;
};

static struct stretch stretch_of(const struct rsci_operation_item *task, size_t index)
{
    int64_t ended = index < task->wait_count ? task->waits[index].blocked : task->ended;
    if (index == 0)
        return (struct stretch){task->precondition, task->ready, task->started, ended};
    const struct rsci_wait_item *wait = &task->waits[index - 1];
    return (struct stretch){wait->event, wait->ready, wait->resumed, ended};
}

/* A task did not run at the edge of a window, or at its log's end, if it was waiting then. */
static bool has_stretch(const struct rsci_pf_canvas *canvas, const struct rsci_operation_item *task,
                        size_t index)
{
    struct stretch stretch = stretch_of(task, index);
    if (task->wait_count == 0 || stretch.started < stretch.ended)
        return true;
    return rsci_pf_is_true_time(canvas, stretch.started) &&
           !(task->unfinished && index == task->wait_count);
}

/* Tasks that wait on one processor need not nest, so a thread shows just the stretches that ran. */
static void draw_task(struct rsci_pf_canvas *canvas, const struct rsci_operation_item *task,
                      uint64_t arrow)
{
    struct rsci_pf_track *thread = rsci_pf_here(canvas, RSCI_PF_ON_THREAD, task->thread);
    size_t parts = 0;
    for (size_t i = 0; i <= task->wait_count; i++)
        parts += has_stretch(canvas, task, i);
    for (size_t i = 0, part = 0; i <= task->wait_count; i++) {
        if (i > 0)
            draw_wait(canvas, task, &task->waits[i - 1]);
        if (!has_stretch(canvas, task, i))
            continue;
        struct stretch stretch = stretch_of(task, i);
        rsci_pf_open(canvas, thread, RSCI_PF_AS_TASK, task->name, stretch.started, stretch.ended);
        rsci_pf_handle(canvas, RSCI_PF_ARG_FINISH, task->finish);
        rsci_pf_weight(canvas, task->weight);
        rsci_pf_queued(canvas, stretch.ready, stretch.started);
        if (parts > 1) {
            rsci_pf_number(canvas, RSCI_PF_ARG_PART, part + 1);
            rsci_pf_number(canvas, RSCI_PF_ARG_PARTS, parts);
        }
        rsci_pf_arrow_in(canvas, arrow);
        rsci_pf_follows(canvas, stretch.behind);
        if (++part < parts)
            arrow = rsci_pf_arrow_out(canvas);
        else
            put_outcome(canvas, task);
        rsci_pf_close(canvas);
    }
}

static void put_memory(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, uint64_t memory)
{
    if (memory)
        rsci_pf_text(canvas, name, rsci_items_memory(canvas->items, memory).name);
}

static void draw_transfer(struct rsci_pf_canvas *canvas, const struct rsci_operation_item *item,
                          uint64_t arrow)
{
    rsci_pf_open(canvas, rsci_pf_here(canvas, RSCI_PF_ON_COPIES, 0),
                 item->type == RSC_OP_TYPE_FILL ? RSCI_PF_AS_FILL : RSCI_PF_AS_COPY, item->name,
                 item->started, item->ended);
    rsci_pf_handle(canvas, RSCI_PF_ARG_FINISH, item->finish);
    rsci_pf_weight(canvas, item->weight);
    rsci_pf_queued(canvas, item->ready, item->started);
    rsci_pf_number(canvas, RSCI_PF_ARG_BYTES, item->bytes);
    put_memory(canvas, RSCI_PF_ARG_SOURCE_MEMORY, item->source_memory);
    put_memory(canvas, RSCI_PF_ARG_TARGET_MEMORY, item->target_memory);
    rsci_pf_arrow_in(canvas, arrow);
    rsci_pf_follows(canvas, item->precondition);
    put_outcome(canvas, item);
    rsci_pf_close(canvas);
}

void rsci_pf_draw_operation(void *context, const struct rsci_operation_item *item)
{
    uint64_t arrow =
        draw_call(context, &item->creator, RSCI_PF_AS_LAUNCH, item->name, item->created);
    (item->type == RSC_OP_TYPE_TASK ? draw_task : draw_transfer)(context, item, arrow);
}

void rsci_pf_draw_instance(void *context, const struct rsci_instance_item *item)
{
    struct rsci_pf_canvas *canvas = context;
    uint64_t arrow =
        draw_call(canvas, &item->creator, RSCI_PF_AS_LAUNCH, "allocation", item->created);
    struct rsci_pf_track *track = rsci_pf_here(canvas, RSCI_PF_ON_INSTANCES, item->memory);
    if (track && !track->label)
        track->label = rsci_items_memory(canvas->items, item->memory).name;
    rsci_pf_open(canvas, track, RSCI_PF_AS_INSTANCE, "instance", item->ready, item->freed);
    rsci_pf_handle(canvas, RSCI_PF_ARG_INSTANCE, item->instance);
    rsci_pf_number(canvas, RSCI_PF_ARG_BYTES, item->bytes);
    rsci_pf_flag(canvas, RSCI_PF_ARG_NEVER_FREED, !item->was_freed);
    rsci_pf_arrow_in(canvas, arrow);
    rsci_pf_follows(canvas, item->precondition);
    rsci_pf_close(canvas);
}

void rsci_pf_draw_trigger(void *context, const struct rsci_trigger_item *item)
{
    struct rsci_pf_canvas *canvas = context;
    if (item->cause) {
        rsci_pf_passes_on(canvas, item->event, item->cause);
    } else if (!item->is_merger &&
               open_call(canvas, &item->caller, RSCI_PF_AS_TRIGGER, "trigger", item->called)) {
        rsci_pf_handle(canvas, RSCI_PF_ARG_EVENT, item->event);
        rsci_pf_triggers(canvas, item->event);
        rsci_pf_close(canvas);
    }
}

/* False if that node or that time is not in the trace. */
static bool open_news(struct rsci_pf_canvas *canvas, uint32_t node, enum rsci_pf_shape shape,
                      const char *name, uint64_t generation, int64_t time)
{
    if (!rsci_scene_site(canvas->scene, node) || !rsci_pf_is_true_time(canvas, time))
        return false;
    rsci_pf_open(canvas, rsci_pf_track(&canvas->tracks, node, RSCI_PF_ON_BARRIER_NEWS, 0), shape,
                 name, time, time);
    rsci_pf_number(canvas, RSCI_PF_ARG_GENERATION, generation);
    return true;
}

void rsci_pf_draw_generation(void *context, const struct rsci_generation_item *item)
{
    struct rsci_pf_canvas *canvas = context;
    rsci_pf_open(canvas, rsci_pf_here(canvas, RSCI_PF_ON_GENERATIONS, 0), RSCI_PF_AS_GENERATION,
                 item->name, item->first_arrived, item->triggered);
    rsci_pf_number(canvas, RSCI_PF_ARG_GENERATION, item->generation);
    rsci_pf_number(canvas, RSCI_PF_ARG_LAST_NODE, item->last_node);
    rsci_pf_handle(canvas, RSCI_PF_ARG_EVENT, item->event);
    rsci_pf_close(canvas);

    uint64_t arrow = draw_call(canvas, &item->caller, RSCI_PF_AS_CALL, item->name, item->called);
    if (open_news(canvas, item->last_node, RSCI_PF_AS_ARRIVAL, item->name, item->generation,
                  item->arrived)) {
        rsci_pf_arrow_in(canvas, arrow);
        rsci_pf_follows(canvas, item->precondition);
        arrow = rsci_pf_arrow_out(canvas);
        rsci_pf_close(canvas);
    }
    if (open_news(canvas, canvas->site->node, RSCI_PF_AS_COMPLETION, item->name, item->generation,
                  item->triggered)) {
        rsci_pf_arrow_in(canvas, arrow);
        rsci_pf_triggers(canvas, item->event);
        rsci_pf_close(canvas);
    }
}

void rsci_pf_draw_notice(void *context, const struct rsci_notice_item *item)
{
    struct rsci_pf_canvas *canvas = context;
    if (!open_news(canvas, canvas->site->node, RSCI_PF_AS_NOTICE, item->name, item->generation,
                   item->notified))
        return;
    rsci_pf_number(canvas, RSCI_PF_ARG_OWNER, item->owner);
    rsci_pf_follows(canvas, item->event);
    rsci_pf_announces(canvas, item->event);
    rsci_pf_close(canvas);
}
