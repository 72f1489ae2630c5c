#include <string.h>

#include "tools/load/figures.h"
#include "tools/view/page.h"
#include "tools/view/path.h"
#include "tools/view/words.h"

enum {
    STAGE_ROWS = 9,
    NODE_ROWS = 5,
    WAIT_ROWS = 4,
    MOST_PARTS = 3, /* of a row's time, that it names */
    PARTS_COLUMNS = 54,
    FEWEST_PATH_ROWS = 5,
    MOST_LOGS_NAMED = 4
};

#define LEAST_WAIT_SHARE 0.01     /* of the path, for a row */
#define NOTABLE_PROGRAM_SHARE 0.5 /* for a word on what it may hide */

static struct rsci_words share_words(uint64_t part, uint64_t whole)
{
    return rsci_share_words(rsci_share(part, whole));
}

/* "task sweep", or just "program" for one that has no name of its own. */
static struct rsci_words label_words(enum rsc_stage stage, const char *name)
{
    const char *kind = rsci_stage_name(stage);
    if (strcmp(name, kind) == 0)
        return rsci_words_of("%s", kind);
    return rsci_words_of("%s%s %s", kind, stage == RSC_STAGE_UNKNOWN ? ":" : "",
                         rsci_name_words(name, RSCI_NAME_COLUMNS).text);
}

/* The largest parts of a row's time, as many as fit. */
struct parts {
    uint64_t whole_ns;
    size_t count;
    struct rsci_words words;
};

static void add_part(struct parts *parts, const char *label, uint64_t ns)
{
    struct rsci_words longer =
        rsci_words_of("%s%s%s %s", parts->words.text, parts->count ? ", " : "", label,
                      share_words(ns, parts->whole_ns).text);
    bool fits = parts->count < MOST_PARTS &&
                rsci_columns_of(longer.text, strlen(longer.text)) <= PARTS_COLUMNS;
    if (fits)
        parts->words = longer;
    parts->count = fits ? parts->count + 1 : MOST_PARTS;
}

static void add_missing_logs(struct rsci_page *page, const struct rsci_path *path)
{
    const struct rsci_run *run = path->run;
    for (size_t i = 0; i < RSCI_MIN(path->missing.count, MOST_LOGS_NAMED); i++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->missing, i);
        if (i == 0)
            rsci_page_add(page,
                          " Load node %" PRIu32 "'s log next (" RSCI_RUN_ID_FORMAT
                          "-%" PRIu32 RSCI_LOG_SUFFIX "): it hides %s",
                          sum->node, run->catalog.run_id, sum->node,
                          rsci_duration_words(sum->ns).text);
        else
            rsci_page_add(page, "%s node %" PRIu32, i == 1 ? "; then" : ",", sum->node);
    }
    if (path->missing.count > 0)
        rsci_page_add(page, ".");
    else if (run->nodes_read < run->node_count)
        rsci_page_add(page,
                      " The path leads into no missing log, but the job may have ended in one.");
}

/* What sound logs may lack. */
struct losses {
    uint64_t records;
    uint32_t untraced_nodes; /* for all of the run or a part of it */
};

static struct losses losses_of(const struct rsci_run *run)
{
    struct losses losses = {0};
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log)
            continue;
        rsci_accumulate(&losses.records, RSCI_MAX(log->audit.records_lost, log->records_in_gaps));
        losses.untraced_nodes += log->host && (log->levels[RSC_DOMAIN_OPS] < RSC_LEVEL_TRACE ||
                                               log->level_changed[RSC_DOMAIN_OPS]);
    }
    return losses;
}

static void add_remedies(struct rsci_page *page, struct losses losses)
{
    if (losses.records > 0)
        rsci_page_add(page, " The profiler dropped %s: give it a larger -prof:buffer.",
                      rsci_amount_words(losses.records, "record").text);
    if (losses.untraced_nodes > 0)
        rsci_page_add(page, " On %s, ops was not at trace throughout.",
                      rsci_amount_words(losses.untraced_nodes, "node").text);
}

static void print_title(struct rsci_page *page, const struct rsci_path *path)
{
    const struct rsci_run *run = path->run;
    const char *program = run->program && *run->program ? run->program : "Unknown program";
    rsci_page_add(page,
                  "%s: a critical path of %s, in %s on %" PRIu64 " of %s, run " RSCI_RUN_ID_FORMAT,
                  rsci_name_words(program, RSCI_NAME_COLUMNS).text,
                  rsci_duration_words(rsci_path_ns(path)).text,
                  rsci_amount_words(path->steps.count, "step").text, (uint64_t)path->nodes.count,
                  rsci_amount_words(run->node_count, "node").text, run->catalog.run_id);
    rsci_page_end_paragraph(page);
    if (path->starts_late) {
        rsci_page_add(page,
                      "It is the end of a longer one: -prof:keep has removed what came before %s.",
                      rsci_moment_words(path->start).text);
        rsci_page_end_paragraph(page);
    }
    struct losses losses = losses_of(run);
    bool may_end_later = run->nodes_unfinished > 0 || run->lost_chunks || run->damage.over_limit ||
                         losses.records > 0 || losses.untraced_nodes > 0;
    if (path->holes == 0 && !may_end_later && rsci_run_complete(run))
        return;
    rsci_page_add(page, "Partial:");
    if (path->holes > 0)
        rsci_page_add(page,
                      " %s (%s) is unknown, in %s. What comes before a hole may not be critical.",
                      rsci_duration_words(path->unknown_ns).text,
                      share_words(path->unknown_ns, rsci_path_ns(path)).text,
                      rsci_amount_words(path->holes, "hole").text);
    if (may_end_later)
        rsci_page_add(
            page, " The path ends with the last work that could be read, %s before the logs do.",
            rsci_duration_words((uint64_t)RSCI_MAX(run->end - path->end, 0)).text);
    add_remedies(page, losses);
    add_missing_logs(page, path);
    rsci_page_end_paragraph(page);
}

static struct rsci_words names_in(const struct rsci_path *path, const struct rsci_step_sum *stage)
{
    struct parts parts = {.whole_ns = stage->ns};
    for (size_t i = 0; i < path->names.count; i++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->names, i);
        if (sum->stage == stage->stage && sum->name != rsci_stage_name(sum->stage))
            add_part(&parts, rsci_name_words(sum->name, RSCI_NAME_COLUMNS).text, sum->ns);
    }
    return parts.words;
}

static struct rsci_words stages_in(const struct rsci_path *path, const struct rsci_step_sum *node)
{
    struct parts parts = {.whole_ns = node->ns};
    for (size_t i = 0; i < path->node_stages.count; i++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->node_stages, i);
        if (sum->node == node->node)
            add_part(&parts, rsci_stage_name(sum->stage), sum->ns);
    }
    return parts.words;
}

static void add_sum(struct rsci_page *page, const struct rsci_path *path, struct rsci_words label,
                    const struct rsci_step_sum *sum, struct rsci_words parts)
{
    rsci_page_add(page, "%s\t%s\t%s\t%s\t%s\n", label.text, rsci_duration_words(sum->ns).text,
                  share_words(sum->ns, rsci_path_ns(path)).text, rsci_count_words(sum->steps).text,
                  parts.text);
}

static void end_sums(struct rsci_page *page, const struct rsci_path *path,
                     const struct rsci_table *sums, size_t shown)
{
    struct rsci_step_sum rest = {0};
    for (size_t i = shown; i < sums->count; i++) {
        const struct rsci_step_sum *sum = rsci_table_at(sums, i);
        rest.ns += sum->ns;
        rest.steps += sum->steps;
    }
    if (shown < sums->count)
        add_sum(page, path, rsci_amount_words(sums->count - shown, "other"), &rest,
                (struct rsci_words){""});
    rsci_page_end_table(page, "lrrrl");
}

static void print_sums(struct rsci_page *page, const struct rsci_path *path)
{
    rsci_page_heading(page, "In what?");
    rsci_page_add(page, "kind\ttime\tshare\tsteps\tof which\n");
    size_t shown = rsci_rows_shown(path->stages.count, STAGE_ROWS);
    for (size_t i = 0; i < shown; i++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->stages, i);
        add_sum(page, path, rsci_words_of("%s", rsci_stage_name(sum->stage)), sum,
                names_in(path, sum));
    }
    end_sums(page, path, &path->stages, shown);
    const struct rsci_step_sum *largest = rsci_table_at(&path->stages, 0);
    if (largest->stage == RSC_STAGE_PROGRAM &&
        rsci_share(largest->ns, rsci_path_ns(path)) >= NOTABLE_PROGRAM_SHARE) {
        rsci_page_add(page, "The program's time includes waits that the runtime cannot see, such "
                            "as for a semaphore.");
        rsci_page_end_paragraph(page);
    }

    rsci_page_heading(page, "Where?");
    shown = rsci_rows_shown(path->nodes.count, NODE_ROWS);
    for (size_t i = 0; i < shown; i++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->nodes, i);
        add_sum(page, path, rsci_words_of("node %" PRIu32, sum->node), sum, stages_in(path, sum));
    }
    end_sums(page, path, &path->nodes, shown);
}

static void print_waits(struct rsci_page *page, const struct rsci_path *path)
{
    size_t shown = 0;
    for (; shown < RSCI_MIN(path->waits.count, WAIT_ROWS); shown++) {
        const struct rsci_step_sum *sum = rsci_table_at(&path->waits, shown);
        if (rsci_share(sum->ns, rsci_path_ns(path)) < LEAST_WAIT_SHARE)
            break;
        if (shown == 0)
            rsci_page_heading(page, "Behind what?");
        add_sum(page, path, rsci_name_words(sum->behind, RSCI_NAME_COLUMNS), sum,
                rsci_words_of("ran while %s was in the %s",
                              rsci_name_words(sum->name, RSCI_NAME_COLUMNS).text,
                              rsci_stage_name(sum->stage)));
    }
    if (shown > 0)
        rsci_page_end_table(page, "lrrrl");
}

/* A step of `least_ns` or more has a row to itself. Shorter ones share a row until it has as much.
 */
struct folding {
    struct rsci_page *page; /* NULL to count the rows only */
    uint64_t least_ns;
    size_t rows;
    struct rsci_step first; /* of the open row; its end is the row's */
    uint64_t steps;
    struct rsci_table names;
    struct rsci_table nodes;
};

static void add_row(struct folding *folding)
{
    const struct rsci_step *row = &folding->first;
    struct rsci_words where = folding->nodes.count > 1
                                  ? rsci_amount_words(folding->nodes.count, "node")
                                  : rsci_words_of("node %" PRIu32, row->node);
    struct rsci_words what = label_words(row->stage, row->name);
    if (folding->steps > 1) {
        struct parts parts = {.whole_ns = rsci_step_ns(row)};
        rsci_sums_rank(&folding->names);
        for (size_t i = 0; i < RSCI_MIN(folding->names.count, MOST_PARTS); i++) {
            const struct rsci_step_sum *sum = rsci_table_at(&folding->names, i);
            add_part(&parts, label_words(sum->stage, sum->name).text, sum->ns);
        }
        what = parts.words;
    } else if (row->stage == RSC_STAGE_WIRE) {
        what = rsci_words_of("%s, from node %" PRIu32, what.text, row->source);
    } else if (row->behind) {
        what = rsci_words_of("%s, behind %s", what.text,
                             rsci_name_words(row->behind, RSCI_NAME_COLUMNS).text);
    }
    rsci_page_add(folding->page, "%.6f s\t%s\t%s\t%s\t%s\n", (double)row->start / RSCI_SECOND,
                  rsci_duration_words(rsci_step_ns(row)).text, where.text,
                  rsci_count_words(folding->steps).text, what.text);
    rsci_table_fini(&folding->names);
    rsci_table_fini(&folding->nodes);
}

static void close_row(struct folding *folding)
{
    if (folding->steps > 0 && folding->page)
        add_row(folding);
    folding->rows += folding->steps > 0;
    folding->steps = 0;
}

static void fold_step(void *context, const struct rsci_step *step)
{
    struct folding *folding = context;
    if (rsci_step_ns(step) >= folding->least_ns)
        close_row(folding);
    if (folding->steps++ == 0)
        folding->first = *step;
    folding->first.end = step->end;
    if (folding->page) {
        rsci_sums_add(&folding->names, RSCI_BY_STAGE | RSCI_BY_NAME, step);
        rsci_sums_add(&folding->nodes, RSCI_BY_NODE, step);
    }
    if (rsci_step_ns(&folding->first) >= folding->least_ns)
        close_row(folding);
}

static size_t fold(struct rsci_page *page, const struct rsci_path *path, uint64_t least_ns)
{
    struct rsci_table sums = RSCI_TABLE("kinds on the path", &path->run->damage);
    struct folding folding = {.page = page, .least_ns = least_ns, .names = sums, .nodes = sums};
    rsci_steps_visit(&path->steps, fold_step, &folding);
    close_row(&folding);
    return folding.rows;
}

static void print_steps(struct rsci_page *page, const struct rsci_path *path, size_t lines_after)
{
    rsci_page_heading(page, "In what order?");
    size_t room =
        RSCI_MAX(rsci_excess(RSCI_PAGE_LINES, page->lines + 1 + lines_after), FEWEST_PATH_ROWS);
    uint64_t least_ns = 0;
    /* The finest folding that fits. One into two parts always does. */
    for (size_t parts = 4 * room; fold(NULL, path, least_ns) > room; parts = parts * 3 / 4)
        least_ns = rsci_path_ns(path) / parts + 1;
    rsci_page_add(page, "from\ttime\twhere\tsteps\twhat\n");
    fold(page, path, least_ns);
    rsci_page_end_table(page, "rrlrl");
}

void rsci_print_path(const struct rsci_path *path)
{
    struct rsci_page page = {0};
    print_title(&page, path);
    print_sums(&page, path);
    print_waits(&page, path);
    print_steps(&page, path, path->clock_conflicts ? 2 : 0);
    if (path->clock_conflicts > 0) {
        rsci_page_heading(&page, NULL);
        rsci_page_add(&page, "By the clocks, %s took less than no time, and so counted as none.",
                      rsci_amount_words(path->clock_conflicts, "step").text);
        rsci_page_end_paragraph(&page);
    }
    rsci_page_fini(&page);
}
