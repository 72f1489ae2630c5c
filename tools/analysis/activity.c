#include "tools/analysis/activity.h"

#include <math.h>

#include "tools/load/figures.h"

/* An item that has this share of the workers' time in a slot is what the others wait for. */
#define MOST_OF_THE_WORKERS 0.5

struct item {
    const char *name;
    double busy_ns[RSCI_AXIS_SLOTS]; /* without its handlers, which count towards congestion */
    double wait_ns[RSCI_AXIS_SLOTS];
    uint64_t longest_ns;
    uint64_t longest_wait_ns;
};

void rsci_activity_report_init(struct rsci_activity_report *report, struct rsci_damage *damage)
{
    *report = (struct rsci_activity_report){
        .nodes = RSCI_TABLE("nodes", damage),
        .kinds = RSCI_TABLE("tasks and handlers of all nodes", damage),
        .items = RSCI_TABLE("work items of one node", damage),
    };
}

void rsci_activity_report_fini(struct rsci_activity_report *report)
{
    rsci_table_fini(&report->nodes);
    rsci_table_fini(&report->kinds);
    rsci_table_fini(&report->items);
}

const struct rsci_node_activity *rsci_activity_of(const struct rsci_activity_report *report,
                                                  uint64_t node)
{
    return rsci_table_find(&report->nodes, RSCI_KEY(node));
}

struct rsci_node_kind rsci_activity_kind(const struct rsci_activity_report *report, uint32_t node,
                                         uint64_t kind_class, const char *name)
{
    const struct rsci_node_kind *kind =
        rsci_table_find(&report->kinds, RSCI_KEY(node, kind_class, (uintptr_t)name));
    return kind ? *kind : (struct rsci_node_kind){0};
}

static struct rsci_node_activity *node_of(struct rsci_activity_report *report,
                                          const struct rsci_totals *totals, uint64_t node)
{
    struct rsci_node_activity *row =
        node < totals->run->node_count ? rsci_table_row(&report->nodes, RSCI_KEY(node), sizeof *row)
                                       : NULL;
    if (row)
        row->node = (uint32_t)node;
    return row;
}

/* ---- Over time ---- */

struct change {
    struct rsci_activity_report *report;
    const struct rsci_totals *totals;
    const struct rsci_record *before;
    const struct rsci_record *now;
};

static void spread(const struct change *change, double amount, double *slots)
{
    int64_t from = rsci_change_start(change->totals, change->before, change->now);
    rsci_axis_spread(change->totals->axis, from, change->now->time, amount, slots);
}

static void note_kind_time(const struct change *change)
{
    const struct rsci_totals *totals = change->totals;
    const struct rsci_kind_time_record *record = &change->now->kind_time;
    struct rsci_logged_kind kind = rsci_run_kind(totals->run, totals->log->node, record->kind);
    bool is_handler = kind.kind_class == RSC_KIND_MESSAGE;
    if (!is_handler && kind.kind_class != RSC_KIND_WORK)
        return;
    struct item *item = rsci_table_row(
        &change->report->items, RSCI_KEY(is_handler ? kind.inside : record->kind), sizeof *item);
    if (!item)
        return;
    double busy_ns = RSCI_GROWTH(change->before, change->now, kind_time.busy_ns);
    spread(change, is_handler ? -busy_ns : busy_ns, item->busy_ns);
    if (is_handler)
        return;
    spread(change, RSCI_GROWTH(change->before, change->now, kind_time.wait_ns), item->wait_ns);
    item->name = kind.name;
    item->longest_ns = record->longest_ns;
    item->longest_wait_ns = record->longest_wait_ns;
}

static void note_thread_time(const struct change *change, struct rsci_node_activity *node)
{
    const struct rsci_record *before = change->before;
    const struct rsci_record *now = change->now;
    double paused_ns = 0;
    if (rsci_bin_was_late(change->totals, before, now))
        paused_ns =
            (double)now->time - (double)before->time - (double)change->totals->log->interval_ns;
    if (paused_ns > 0 && before->time >= node->paused_until) { /* every thread tells of it */
        if (node->paused_ns == 0)
            node->paused_from = before->time;
        node->paused_ns += paused_ns;
        node->paused_until = now->time;
    }
    if (rsci_totals_role(change->totals, now->thread_time.thread) == RSC_ROLE_PROCESSOR)
        spread(change, fmax(RSCI_GROWTH(before, now, thread_time.busy_ns) - paused_ns, 0),
               node->task_ns);
}

void rsci_activity_report_change(struct rsci_activity_report *report,
                                 const struct rsci_totals *totals, const struct rsci_record *before,
                                 const struct rsci_record *now)
{
    const struct change change = {report, totals, before, now};
    struct rsci_node_activity *node;
    if (now->type == RSCI_RECORD_KIND_TIME) {
        note_kind_time(&change);
    } else if (now->type == RSCI_RECORD_THREAD_TIME &&
               (node = node_of(report, totals, totals->log->node))) {
        note_thread_time(&change, node);
    } else if (now->type == RSCI_RECORD_BARRIER_LATE &&
               (node = node_of(report, totals, now->barrier_late.last_node))) {
        spread(&change, RSCI_GROWTH(before, now, barrier_late.lead_ns), node->lead_ns);
    } else if (now->type == RSCI_RECORD_TRAFFIC && now->traffic.peer != totals->log->node &&
               (node = node_of(report, totals, now->traffic.peer))) {
        spread(&change, RSCI_GROWTH(before, now, traffic.queued), node->messages_in);
        spread(&change, RSCI_GROWTH(before, now, traffic.queued_bytes), node->bytes_in);
    }
}

/* ---- In all ---- */

static void add_thread(struct rsci_node_activity *node, const struct rsci_totals *totals,
                       const struct rsci_thread_time_record *record)
{
    uint64_t role = rsci_totals_role(totals, record->thread);
    double descheduled_ns = fmax((double)record->descheduled_ns, 0);
    node->workers += role == RSC_ROLE_WORKER;
    node->processors += role == RSC_ROLE_PROCESSOR;
    node->descheduled_ns = fmax(node->descheduled_ns, descheduled_ns);
    if (role == RSC_ROLE_PROCESSOR)
        node->processor_descheduled_ns = fmax(node->processor_descheduled_ns, descheduled_ns);
}

static void add_kind(struct rsci_activity_report *report, const struct rsci_totals *totals,
                     const struct rsci_kind_time_record *record)
{
    uint32_t node = totals->log->node;
    struct rsci_logged_kind kind = rsci_run_kind(totals->run, node, record->kind);
    if (kind.kind_class != RSC_KIND_OPERATION && kind.kind_class != RSC_KIND_MESSAGE)
        return;
    struct rsci_node_kind *row = rsci_table_row(
        &report->kinds, RSCI_KEY(node, kind.kind_class, (uintptr_t)kind.name), sizeof *row);
    if (row)
        *row = (struct rsci_node_kind){node, kind.kind_class, kind.name, record->count,
                                       record->busy_ns};
}

/* A bit for each slot in which the item had most of the workers' time. */
static uint64_t slots_held(const struct item *item, const struct rsci_axis *axis, double workers)
{
    uint64_t held = 0;
    for (size_t slot = 0; item->name && slot < axis->slots; slot++) {
        if (item->busy_ns[slot] >= MOST_OF_THE_WORKERS * workers * rsci_axis_width(axis, slot))
            held |= (uint64_t)1 << slot;
    }
    return held;
}

/* Waits overlap, so together they cost no more than the time that the hog held the workers. */
static struct rsci_hog judge_item(const struct rsci_table *items, const struct item *item,
                                  uint64_t held, double workers)
{
    struct rsci_hog hog = {.name = item->name,
                           .slots = held,
                           .busy_ns = rsci_slots_sum(item->busy_ns, RSCI_ALL_SLOTS),
                           .longest_ns = item->longest_ns};
    double all_waits_ns = 0;
    for (size_t i = 0; i < items->count; i++) {
        const struct item *other = rsci_table_at(items, i);
        double wait_ns = other == item ? 0 : rsci_slots_sum(other->wait_ns, held);
        all_waits_ns += wait_ns;
        if (wait_ns > hog.victim_wait_ns) {
            hog.victim = other->name;
            hog.victim_wait_ns = wait_ns;
            hog.victim_longest_wait_ns = other->longest_wait_ns;
        }
    }
    hog.cost_ns = fmin(rsci_slots_sum(item->busy_ns, held) / workers, all_waits_ns);
    return hog;
}

void rsci_activity_report_node(struct rsci_activity_report *report,
                               const struct rsci_totals *totals)
{
    struct rsci_node_activity *node = node_of(report, totals, totals->log->node);
    for (size_t i = 0; node && i < totals->latest.count; i++) {
        const struct rsci_record *record = rsci_totals_at(totals, i);
        if (record->type == RSCI_RECORD_THREAD_TIME)
            add_thread(node, totals, &record->thread_time);
        else if (record->type == RSCI_RECORD_KIND_TIME)
            add_kind(report, totals, &record->kind_time);
    }
    size_t count = RSCI_MIN(report->items.count, RSC_MAX_KINDS); /* more is a forged log */
    for (size_t i = 0; node && node->workers > 0 && i < count; i++) {
        const struct item *item = rsci_table_at(&report->items, i);
        uint64_t held = slots_held(item, totals->axis, (double)node->workers);
        if (!held)
            continue;
        struct rsci_hog hog = judge_item(&report->items, item, held, (double)node->workers);
        if (hog.cost_ns > node->hog.cost_ns)
            node->hog = hog;
    }
    rsci_table_fini(&report->items);
}
