/* The report's section on barriers. Being last is a fact, so nothing here speaks of blame. */
#include "base/counter.h"
#include "tools/load/figures.h"
#include "tools/view/coverage.h"
#include "tools/view/report_text.h"

enum {
    FEWEST_BARRIER_ROWS = 2,
    OTHER_LINES = 10, /* the table's head, the sentences under it, the metadata and the audit */
    BARRIER_NAME_COLUMNS = 18,
    ARRIVERS_NAMED = 2,
    ABSENT_NAMED = 3
};

static struct rsci_words name_of(const struct rsci_barrier_account *barrier)
{
    return barrier->name && *barrier->name ? rsci_name_words(barrier->name, BARRIER_NAME_COLUMNS)
                                           : rsci_handle_words(barrier->handle);
}

static struct rsci_words mean_of(uint64_t total_ns, uint64_t count)
{
    return count ? rsci_duration_words(rsci_mean(total_ns, count)) : rsci_words_of("-");
}

static void add_barrier_row(struct rsci_page *page, const struct rsci_barrier_account *barrier)
{
    rsci_page_add(page, "%s\t%s\t%s\t", name_of(barrier).text,
                  barrier->name ? rsci_count_words(barrier->generations).text : "-",
                  mean_of(barrier->spread_ns, barrier->measured).text);
    const struct rsci_last_arriver *arriver = barrier->arrivers;
    for (size_t i = 0; arriver && i < ARRIVERS_NAMED; i++, arriver = arriver->next) {
        const struct rsci_barrier_late_record *late = &arriver->late;
        rsci_page_add(page, "%snode %" PRIu64 " (%s", i ? ", " : "", late->last_node,
                      rsci_share_words(rsci_share(late->times_last, barrier->measured)).text);
        if (late->lead_ns > 0)
            rsci_page_add(page, ", by %s", mean_of(late->lead_ns, late->times_last).text);
        rsci_page_add(page, ")");
    }
    rsci_page_add(page, "%s\n", barrier->arrivers ? "" : "-");
}

/* This is the last table, so it gets the lines that the others left. */
static void print_barrier_table(struct rsci_page *page, const struct rsci_table *barriers)
{
    size_t room = rsci_excess(RSCI_PAGE_LINES, page->lines + OTHER_LINES);
    size_t shown = RSCI_MIN(barriers->count, RSCI_MAX(room, FEWEST_BARRIER_ROWS));
    rsci_page_add(page, "barrier");
    if (shown < barriers->count)
        rsci_page_add(page, " (%zu of %s)", shown, rsci_count_words(barriers->count).text);
    rsci_page_add(page, "\tgenerations\tmean spread\tlast (how often, by how much)\n");
    for (size_t i = 0; i < shown; i++)
        add_barrier_row(page, rsci_table_at(barriers, i));
    rsci_page_end_table(page, "lrrl");
}

/* Adds how long after `from` something happened, if both times are known. */
static void add_delay(struct rsci_page *page, const char *what, int64_t from, int64_t until)
{
    if (from == RSCI_ABSENT || until == RSCI_ABSENT)
        return;
    /* Two nodes' clocks can disagree by more than a message takes. */
    if (until < from)
        rsci_page_add(page, " %s within the clocks' error", what);
    else
        rsci_page_add(page, " %s %s later", what,
                      rsci_duration_words((uint64_t)(until - from)).text);
}

static void add_worst(struct rsci_page *page, const struct rsci_barrier_account *barrier)
{
    const struct rsci_barrier_late_record *late = &barrier->worst->late;
    rsci_page_add(page, "Worst at %s: in generation %" PRIu64 ", node %" PRIu64,
                  name_of(barrier).text, late->generation, late->last_node);
    /* There is no lead if no other node took part. */
    if (late->longest_lead_ns > 0)
        rsci_page_add(page, " came %s after the rest",
                      rsci_duration_words(late->longest_lead_ns).text);
    else
        rsci_page_add(page, " came last");
    if (late->arrived != RSCI_ABSENT)
        rsci_page_add(page, ", at %s", rsci_moment_words(late->arrived).text);
    if (late->operation)
        rsci_page_add(page, ", from operation %s", rsci_handle_words(late->operation).text);
    if (late->precondition)
        rsci_page_add(page, ", behind event %s", rsci_handle_words(late->precondition).text);
    rsci_page_add(page, ".");
    if (late->arrived == RSCI_ABSENT || late->received == RSCI_ABSENT)
        return;
    rsci_page_add(page, " The owner");
    if (barrier->name)
        rsci_page_add(page, ", node %" PRIu32 ",", barrier->owner);
    add_delay(page, "had it", late->arrived, late->received);
    add_delay(page, "and triggered", late->received, late->triggered);
    rsci_page_add(page, ".");
}

static void add_notices(struct rsci_page *page, const struct rsci_barrier_account *barrier)
{
    rsci_page_add(page, " Triggers");
    if (!barrier->worst)
        rsci_page_add(page, " of %s", name_of(barrier).text);
    rsci_page_add(page, " reached other nodes in %s on average, %s at worst (node %" PRIu32 ").",
                  mean_of(barrier->delay_ns, barrier->notices).text,
                  rsci_duration_words(barrier->longest_delay_ns).text, barrier->longest_delay_node);
}

static void add_unfinished(struct rsci_page *page, const struct rsci_table *unfinished)
{
    const struct rsci_unfinished_generation *first = rsci_table_at(unfinished, 0);
    rsci_page_add(page, "Unfinished: generation %" PRIu64 " of %s lacks %s", first->generation,
                  name_of(first->barrier).text,
                  rsci_amount_words(first->missing_arrivals, "arrival").text);
    for (size_t i = 0; i < RSCI_MIN(first->absent_count, ABSENT_NAMED); i++)
        rsci_page_add(page, "%s%" PRIu64,
                      i                         ? ", "
                      : first->absent_count > 1 ? ", from nodes "
                                                : ", from node ",
                      first->absent_nodes[i]);
    if (first->absent_count > ABSENT_NAMED)
        rsci_page_add(page, " and %zu more", first->absent_count - ABSENT_NAMED);
    if (unfinished->count > 1)
        rsci_page_add(page, " (%s in all)", rsci_count_words(unfinished->count).text);
    rsci_page_add(page, ".");
}

void rsci_print_barriers(struct rsci_page *page, const struct rsci_run_report *report)
{
    if (!rsci_begin_section(page, report, RSC_DOMAIN_BARRIER, "Who was last at each barrier?"))
        return;
    const struct rsci_table *barriers = &report->barriers.barriers;
    if (barriers->count == 0) {
        rsci_page_add(page, "No barrier was seen to trigger.");
    } else {
        print_barrier_table(page, barriers);
        const struct rsci_barrier_account *widest = rsci_table_at(barriers, 0);
        if (widest->worst)
            add_worst(page, widest);
        if (widest->notices > 0)
            add_notices(page, widest);
    }
    rsci_add_coverage(page, report, RSC_DOMAIN_BARRIER, "late arrivals");
    rsci_page_end_paragraph(page);
    if (report->barriers.unfinished.count > 0)
        add_unfinished(page, &report->barriers.unfinished);
    rsci_page_end_paragraph(page);
}
