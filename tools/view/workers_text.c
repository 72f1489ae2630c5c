/* The report's sections on workers. */
#include <string.h>

#include "tools/load/figures.h"
#include "tools/view/coverage.h"
#include "tools/view/report_text.h"

enum {
    NODE_ROWS = 4,
    ITEM_ROWS = 4,
    STEPS_COLUMNS = 40,
    TASKS_COLUMNS = 50
};

static struct rsci_words share_of(uint64_t part, uint64_t whole)
{
    return rsci_share_words(rsci_share(part, whole));
}

static void add_node_row(struct rsci_page *page, const struct rsci_run_report *report,
                         const char *label, const struct rsci_node_workers *node, double full)
{
    const struct rsci_time_split *time = &node->time;
    rsci_page_add(
        page, "%s\t%s\t%s\t%s\t%s\t%s\n", label, share_of(time->busy_ns, time->wall_ns).text,
        share_of(time->polling_ns, time->wall_ns).text,
        share_of(time->asleep_ns, time->wall_ns).text,
        time->descheduled_threads ? share_of(time->descheduled_ns, time->wall_ns).text : "-",
        rsci_strip_words(&node->busy, &report->axis, full).text);
}

/* Fills `rows` with the busiest nodes, in node order, and then the sum of the rest. */
static size_t pick_nodes(const struct rsci_table *nodes, struct rsci_node_workers *rows)
{
    size_t shown = rsci_rows_shown(nodes->count, NODE_ROWS);
    for (size_t i = 0; i < nodes->count; i++) {
        const struct rsci_node_workers *node = rsci_table_at(nodes, i);
        if (i >= shown) {
            rsci_time_split_add(&rows[shown].time, &node->time);
            rsci_curve_add(&rows[shown].busy, &node->busy);
            continue;
        }
        size_t place = i;
        for (; place > 0 && rows[place - 1].node > node->node; place--)
            rows[place] = rows[place - 1];
        rows[place] = *node;
    }
    return shown;
}

static void print_when(struct rsci_page *page, const struct rsci_run_report *report)
{
    const struct rsci_workers_report *workers = &report->workers;
    struct rsci_node_workers rows[NODE_ROWS] = {0};
    size_t shown = pick_nodes(&workers->nodes, rows);
    double full = 0;
    for (size_t i = 0; i < NODE_ROWS; i++)
        full = RSCI_MAX(full, rsci_curve_highest(&rows[i].busy, &report->axis));

    rsci_page_add(page, "%s %s busy %s of the time",
                  rsci_amount_words(workers->workers.threads, "worker").text,
                  workers->workers.threads == 1 ? "was" : "were",
                  share_of(workers->workers.busy_ns, workers->workers.wall_ns).text);
    if (rsci_stretch_is_whole(workers->busiest, &report->axis))
        rsci_page_add(page, ", evenly through the run");
    else if (workers->busiest.rate > 0)
        rsci_page_add(page, ", and busiest %s (%s)",
                      rsci_span_words(workers->busiest.start, workers->busiest.end).text,
                      rsci_share_words(workers->busiest.rate).text);
    rsci_page_add(page, ".");
    if (full > 0)
        rsci_page_add(page, " A full bar is %s.", rsci_share_words(full).text);
    rsci_add_coverage(page, report, RSC_DOMAIN_BGWORK, "a time axis");
    rsci_page_end_paragraph(page);

    rsci_page_add(page, "node\tbusy\tpolling\tasleep\tdescheduled\t%s\n",
                  full > 0 ? rsci_axis_words(&report->axis).text : "");
    for (size_t i = 0; i < shown; i++)
        add_node_row(page, report, rsci_words_of("%" PRIu32, rows[i].node).text, &rows[i], full);
    if (shown < workers->nodes.count)
        add_node_row(page, report, rsci_amount_words(workers->nodes.count - shown, "other").text,
                     &rows[shown], full);
    rsci_page_end_table(page, "lrrrrl");
}

/* Adds "name 12%" to a list if it has room, and returns whether it had. */
static bool list_share(struct rsci_words *list, size_t columns, const struct rsci_kind_cost *cost,
                       uint64_t whole_ns)
{
    struct rsci_words longer = rsci_words_of("%s%s%s %s", list->text, *list->text ? ", " : "",
                                             rsci_name_words(cost->name, RSCI_NAME_COLUMNS).text,
                                             share_of(cost->busy_ns, whole_ns).text);
    if (cost->busy_ns == 0 || rsci_columns_of(longer.text, strlen(longer.text)) > columns)
        return false;
    *list = longer;
    return true;
}

static void add_item_row(struct rsci_page *page, const char *label,
                         const struct rsci_kind_cost *item, uint64_t all_ns)
{
    struct rsci_words steps = {0};
    const struct rsci_kind_cost *step = item->inside;
    while (step && list_share(&steps, STEPS_COLUMNS, step, item->busy_ns))
        step = step->next;
    rsci_page_add(page, "%s\t%s\t%s\t%s\t%s\t%s\n", label, rsci_duration_words(item->busy_ns).text,
                  share_of(item->busy_ns, all_ns).text, rsci_count_words(item->count).text,
                  item->wait_ns ? rsci_duration_words(rsci_mean(item->wait_ns, item->count)).text
                                : "-",
                  steps.text);
}

static void print_items(struct rsci_page *page, const struct rsci_table *items)
{
    size_t count = 0; /* of those that ran, which come first */
    uint64_t all_ns = 0;
    for (; count < items->count; count++) {
        const struct rsci_kind_cost *item = rsci_table_at(items, count);
        if (item->busy_ns == 0)
            break;
        rsci_accumulate(&all_ns, item->busy_ns);
    }
    if (count == 0) {
        rsci_page_add(page, "No work item was seen to finish any work.");
        rsci_page_end_paragraph(page);
        return;
    }
    size_t shown = rsci_rows_shown(count, ITEM_ROWS);
    struct rsci_kind_cost rest = {0};
    rsci_page_add(page, "work item\tbusy\tshare\truns\tmean wait\tmost of it in\n");
    for (size_t i = 0; i < count; i++) {
        const struct rsci_kind_cost *item = rsci_table_at(items, i);
        if (i < shown) {
            add_item_row(page, rsci_name_words(item->name, RSCI_NAME_COLUMNS).text, item, all_ns);
            continue;
        }
        rsci_accumulate(&rest.busy_ns, item->busy_ns);
        rsci_accumulate(&rest.count, item->count);
        rsci_accumulate(&rest.wait_ns, item->wait_ns);
    }
    if (shown < count)
        add_item_row(page, rsci_amount_words(count - shown, "other").text, &rest, all_ns);
    rsci_page_end_table(page, "lrrrrl");
}

static void print_tasks(struct rsci_page *page, const struct rsci_run_report *report)
{
    const struct rsci_workers_report *workers = &report->workers;
    const struct rsci_time_split *processors = &workers->processors;
    if (!report->coverage[RSC_DOMAIN_OPS].measured &&
        report->coverage[RSC_DOMAIN_BGWORK].measured && report->run->program) {
        rsci_page_add(page, "Processors were not measured: run with %s.",
                      rsci_coverage_flag(report, RSC_DOMAIN_OPS).text);
        rsci_page_end_paragraph(page);
        return;
    }
    if (processors->threads == 0)
        return;
    struct rsci_words tasks = {0};
    for (size_t i = 0; i < workers->tasks.count; i++) {
        if (!list_share(&tasks, TASKS_COLUMNS, rsci_table_at(&workers->tasks, i),
                        processors->busy_ns))
            break;
    }
    rsci_page_add(page, "%s ran tasks %s of the time%s%s.",
                  rsci_amount_words(processors->threads, "processor").text,
                  share_of(processors->busy_ns, processors->wall_ns).text, *tasks.text ? ": " : "",
                  tasks.text);
    rsci_page_end_paragraph(page);
}

void rsci_print_workers(struct rsci_page *page, const struct rsci_run_report *report)
{
    if (rsci_begin_section(page, report, RSC_DOMAIN_BGWORK,
                           "When were the background workers really busy?")) {
        if (report->workers.workers.threads > 0) {
            print_when(page, report);
        } else {
            rsci_page_add(page, "The logs hold no worker's time.");
            rsci_page_end_paragraph(page);
        }
    }
    if (rsci_begin_section(page, report, RSC_DOMAIN_BGWORK, "With what?"))
        print_items(page, &report->workers.items);
    print_tasks(page, report);
}
