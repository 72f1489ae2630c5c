/* What Legion Prof has no concept for, drawn on rows that stay out of the threads' graphs. */
#include <stdlib.h>

#include "tools/export/legion/sheet.h"
#include "tools/view/json_values.h"
#include "tools/view/words.h"

struct box {
    uint32_t kind;
    uint64_t row;
    int64_t start;
    int64_t end;
    uint64_t event;
};

/* Only a task shows its provenance, as a line for each member of `details`. Releases those. */
static void draw_with_details(struct rsci_legion_sheet *sheet, struct box box, json_t *details)
{
    uint32_t kind = RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_OPERATION, .name = "note")->kind;
    uint64_t operation = rsci_legion_new_operation(sheet->ids);
    json_t *provenance = json_pack("[so]", "", details);
    char *text = json_dumps(provenance, JSON_COMPACT);
    RSCI_LEGION_PUT_TEXT(&sheet->log, PROVENANCE, text, operation);
    RSCI_LEGION_PUT(&sheet->log, OPERATION, operation, RSCI_LEGION_NO_PARENT, kind, operation);
    RSCI_LEGION_PUT(&sheet->log, TASK, operation, box.kind, box.row, box.start, box.start,
                    box.start, box.end, 0, 0, box.event);
    free(text);
    json_decref(provenance);
}

/* This box shows the run's metadata, and is the cause of all that no exported task caused. It
 * outlasts the window, since a cause must be running at the time. And without any box the viewer
 * would leave the node out, and then panic at a link to one of its memories. */
void rsci_legion_draw_node(struct rsci_legion_sheet *sheet, json_t *metadata)
{
    const struct rsci_site *site = sheet->site;
    struct box box = {.kind = RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_NODE)->kind,
                      .start = sheet->scene->from,
                      .end = sheet->scene->to + 1,
                      .event = rsci_legion_node_event(site->node)};
    box.row = rsci_legion_node_row(&sheet->rows);
    json_t *details = json_copy(metadata);
    if (site->log->host)
        json_object_set_new(details, "this node's host", rsci_json_text(site->log->host));
    draw_with_details(sheet, box, details);

    /* The reader follows no critical path unless some event depends on another. Legion may
     * have left its own out on purpose. */
    if (sheet->scene->selection->beside)
        return;
    uint64_t result = rsci_legion_new_event(sheet->ids);
    RSCI_LEGION_PUT(&sheet->log, TRIGGER, result, box.event, rsci_legion_new_event(sheet->ids),
                    box.start);
}

void rsci_legion_draw_episode(void *context, const struct rsci_episode_item *item)
{
    struct rsci_legion_sheet *sheet = context;
    struct box box = {.kind = RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_EPISODE, .node = item->target,
                                                .unfinished = item->unfinished)
                                  ->kind,
                      .start = item->started,
                      .end = item->ended};
    box.row = rsci_legion_episode_row(&sheet->rows, item->target);
    box.event = rsci_legion_new_event(sheet->ids);
    json_t *details = RSCI_JSON(
        {"longest delay", json_string(rsci_duration_words(item->peak_age_ns).text)},
        {"largest backlog", json_string(rsci_bytes_words((double)item->peak_backlog_bytes).text)});
    if (item->what)
        json_object_set_new(details, "mostly", rsci_json_text(item->what));
    if (item->episodes > 1)
        json_object_set_new(details, "episodes merged", rsci_json_number(item->episodes));
    draw_with_details(sheet, box, details);
}

static void draw_on_track(struct rsci_legion_sheet *sheet, enum rsci_legion_track track,
                          const struct rsci_legion_label *label, int64_t start, int64_t end,
                          uint64_t cause)
{
    uint64_t row = rsci_legion_track_row(&sheet->rows, track, start, end);
    RSCI_LEGION_PUT(&sheet->log, META, label->kind, row, start, start, start, end, 0, cause,
                    rsci_legion_new_event(sheet->ids));
}

/* The last arrival alone gives the same links as all would. */
void rsci_legion_draw_generation(void *context, const struct rsci_generation_item *item)
{
    struct rsci_legion_sheet *sheet = context;
    uint64_t event = rsci_legion_event(sheet->ids, item->event);
    uint64_t caller = rsci_legion_caller(sheet, &item->caller, item->last_node);
    /* One that did not hold it up would, if it is not exported, make the path unknown. */
    uint64_t precondition =
        item->arrived > item->called ? rsci_legion_event(sheet->ids, item->precondition) : 0;
    if (rsci_legion_is_barrier(event))
        RSCI_LEGION_PUT(&sheet->log, ARRIVAL, event, caller, precondition, item->called);
    else if (event)
        RSCI_LEGION_PUT(&sheet->log, TRIGGER, event, caller, precondition, item->called);
    const struct rsci_legion_label *label = RSCI_LEGION_LABEL(
        sheet, RSCI_LEGION_OF_GENERATION, .name = item->name, .node = item->last_node);
    draw_on_track(sheet, RSCI_LEGION_BARRIERS, label,
                  RSCI_MIN(item->first_arrived, item->triggered), item->triggered, event);
}

void rsci_legion_draw_notice(void *context, const struct rsci_notice_item *item)
{
    struct rsci_legion_sheet *sheet = context;
    const struct rsci_legion_label *label =
        RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_NOTICE, .name = item->name, .node = item->owner);
    draw_on_track(sheet, RSCI_LEGION_BARRIERS, label, item->triggered, item->notified,
                  rsci_legion_event(sheet->ids, item->event));
}

void rsci_legion_draw_region(void *context, const struct rsci_region_item *item)
{
    struct rsci_legion_sheet *sheet = context;
    const struct rsci_legion_label *label =
        RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_REGION, .name = item->name, .weight = item->weight);
    draw_on_track(sheet, RSCI_LEGION_REGIONS, label, item->started, item->ended, 0);
}

void rsci_legion_draw_gap(void *context, const struct rsci_gap_item *item)
{
    struct rsci_legion_sheet *sheet = context;
    draw_on_track(sheet, RSCI_LEGION_GAPS, RSCI_LEGION_LABEL(sheet, RSCI_LEGION_OF_GAP),
                  item->started, item->ended, 0);
}
