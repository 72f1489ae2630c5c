#include "tools/load/figures.h"
#include "tools/view/node_words.h"
#include "tools/view/why.h"
#include "tools/view/why_words.h"

enum {
    MOST_CHAINS = 3,
    MOST_STEPS = 12,
    MOST_GROUPS = 6,
    MOST_BACKLOGS = 4,
    LINES_FOR_CHAINS = 24 /* no other is begun after this line */
};

static struct rsci_words rate_words(const struct rsci_rate *rate)
{
    return rate->is_told ? rsci_words_of("%.1f", rate->per_second) : rsci_words_of("not measured");
}

static void print_rates(struct rsci_page *page, const struct rsci_pace *pace)
{
    if (!rsci_pace_has_rates(pace))
        return;
    rsci_page_heading(
        page, rsci_words_of("A second, over the last %s", rsci_duration_words(pace->window_ns).text)
                  .text);
    rsci_page_add(page, "operations\tgenerations\tmessages\twork items\n%s\t%s\t%s\t%s\n",
                  rate_words(&pace->operations).text, rate_words(&pace->generations).text,
                  rate_words(&pace->messages).text, rate_words(&pace->work_items).text);
    rsci_page_end_table(page, "rrrr");
}

/* Steps of the other types each name an event. The texts are the run's, and so are kept once. */
static bool are_alike(const struct rsci_entry *one, const struct rsci_entry *other)
{
    return (rsci_entry_is(one, RSC_ENTRY_DEFERRED) || rsci_entry_is(one, RSC_ENTRY_TASK)) &&
           other && one->node == other->node && one->said.entry_type == other->said.entry_type &&
           one->said.kind == other->said.kind && one->said.place == other->said.place;
}

static size_t end_of_run(const struct rsci_wait_chain *chain, size_t first)
{
    size_t end = first + 1;
    while (end < rsci_wait_chain_length(chain) &&
           are_alike(rsci_wait_chain_step(chain, first)->entry,
                     rsci_wait_chain_step(chain, end)->entry))
        end++;
    return end;
}

/* Returns its end. */
static size_t print_run(struct rsci_page *page, const struct rsci_wait_chain *chain, size_t first)
{
    const struct rsci_chain_step *step = rsci_wait_chain_step(chain, first);
    size_t end = end_of_run(chain, first);
    rsci_page_add(page, "%zu. ", first + 1);
    if (step->entry)
        rsci_page_add(page, "node %" PRIu32 ": ", step->entry->node);
    rsci_add_step_words(page, step);
    if (end - first > 1)
        rsci_page_add(page, " (%s in a row)", rsci_count_words(end - first).text);
    rsci_page_end_item(page);
    return end;
}

/* A run of like steps takes one line, and a chain that is still long keeps its two ends. */
static void print_steps(struct rsci_page *page, const struct rsci_wait_chain *chain)
{
    size_t length = rsci_wait_chain_length(chain);
    size_t runs = 0;
    for (size_t step = 0; step < length; step = end_of_run(chain, step))
        runs++;
    size_t skipped = runs - rsci_rows_shown(runs, MOST_STEPS);
    for (size_t step = 0, shown = 0; step < length; shown++) {
        if (skipped > 0 && shown == MOST_STEPS / 2) {
            size_t from = step;
            for (size_t i = 0; i < skipped; i++)
                step = end_of_run(chain, step);
            rsci_page_add(page, "... %s", rsci_amount_words(step - from, "more step").text);
            rsci_page_end_item(page);
        }
        step = print_run(page, chain, step);
    }
}

static void print_chain(struct rsci_page *page, const struct rsci_wait_chain *chain)
{
    bool is_cycle = chain->end == RSCI_ENDS_IN_CYCLE;
    rsci_page_heading(page, is_cycle
                                ? "A cycle: each waits for the next, and the last for the first"
                                : "A chain of waits: each waits for the next");
    print_steps(page, chain);
    if (chain->blocked == 0)
        return;
    rsci_page_add(
        page, "It holds up %s, on %s.",
        chain->blocked == 1
            ? "1 task or thread"
            : rsci_words_of("%s tasks and threads", rsci_count_words(chain->blocked).text).text,
        rsci_node_list_words(&chain->waiters.numbers).text);
    rsci_page_end_paragraph(page);
}

/* Chains that break off are mostly the pieces of one, so the first stands for them all. */
static void print_chains(struct rsci_page *page, const struct rsci_chains *chains)
{
    uint64_t others = 0;
    uint64_t shown = 0;
    uint64_t gaps = chains->found[RSCI_ENDS_UNKNOWN];
    for (enum rsci_chain_end end = 0; end < RSCI_ENDS_UNKNOWN; end++) {
        others += chains->found[end];
        for (size_t i = 0; i < rsci_chains_kept(chains, end) && shown < MOST_CHAINS &&
                           page->lines < LINES_FOR_CHAINS;
             i++, shown++, others--)
            print_chain(page, &chains->kept[end][i]);
    }
    const struct rsci_wait_chain *broken = &chains->kept[RSCI_ENDS_UNKNOWN][0];
    if (gaps > 0 && (shown == 0 || broken->blocked > 0) && shown < MOST_CHAINS &&
        page->lines < LINES_FOR_CHAINS) {
        print_chain(page, broken);
        gaps--;
    }
    if (others == 0 && gaps == 0)
        return;
    rsci_page_heading(page, NULL);
    if (others > 0)
        rsci_page_add(page, "Other cycles and roots: %s. ", rsci_count_words(others).text);
    if (gaps > 0)
        rsci_page_add(page, "Other gaps in the lists: %s. ", rsci_count_words(gaps).text);
    rsci_page_add(page, "--json has more of them.");
    rsci_page_end_paragraph(page);
}

struct backlog {
    uint64_t messages;
    uint64_t peer;
    const char *kind;
    struct rsci_node_list senders;
};

/* `kind` is NULL if the host did not know it. */
static struct rsci_words example_words(const char *kind)
{
    return kind ? rsci_words_of("such as '%s'", rsci_name_words(kind, RSCI_NAME_COLUMNS).text)
                : rsci_words_of("of any kind");
}

static struct rsci_table backlogs_of(const struct rsci_hearing *hearing)
{
    struct rsci_table backlogs = RSCI_TABLE("backlogs", NULL);
    for (size_t i = 0; i < rsci_hearing_entry_count(hearing); i++) {
        const struct rsci_entry *entry = rsci_hearing_entry(hearing, i);
        struct backlog *backlog =
            rsci_entry_is(entry, RSC_ENTRY_MESSAGES)
                ? rsci_table_row(&backlogs, RSCI_KEY(entry->said.peer), sizeof *backlog)
                : NULL;
        if (!backlog)
            continue;
        backlog->peer = entry->said.peer;
        if (*entry->said.kind)
            backlog->kind = entry->said.kind;
        rsci_accumulate(&backlog->messages, entry->said.count);
        rsci_node_list_add(&backlog->senders, entry->node);
    }
    rsci_table_rank(&backlogs, offsetof(struct backlog, messages));
    return backlogs;
}

static void print_backlogs(struct rsci_page *page, const struct rsci_hearing *hearing)
{
    struct rsci_table backlogs = backlogs_of(hearing);
    size_t shown = rsci_rows_shown(backlogs.count, MOST_BACKLOGS);
    if (shown > 0)
        rsci_page_heading(page, "In flight");
    for (size_t i = 0; i < backlogs.count; i++) {
        struct backlog *backlog = rsci_table_at(&backlogs, i);
        if (i < shown)
            rsci_page_add(page, "to node %" PRIu64 "\t%s\t%s\tfrom %s\n", backlog->peer,
                          rsci_amount_words(backlog->messages, "message").text,
                          example_words(backlog->kind).text,
                          rsci_node_list_words(&backlog->senders.numbers).text);
        rsci_node_list_fini(&backlog->senders);
    }
    if (shown < backlogs.count)
        rsci_page_add(page, "to %zu more\n", backlogs.count - shown);
    if (shown > 0)
        rsci_page_end_table(page, "lrll");
    rsci_table_fini(&backlogs);
}

/* The smallest groups are the odd ones, so it is the middle that is left out. */
static void print_groups(struct rsci_page *page, const struct rsci_table *groups)
{
    rsci_page_heading(page, "Nodes, the most alike first");
    size_t skipped = groups->count - rsci_rows_shown(groups->count, MOST_GROUPS);
    for (size_t i = 0; i < groups->count; i++) {
        if (skipped > 0 && i == 2) {
            rsci_page_add(page, "... %s", rsci_amount_words(skipped, "more group").text);
            rsci_page_end_item(page);
            i += skipped;
        }
        const struct rsci_like_nodes *group = rsci_table_at(groups, i);
        rsci_page_add(page, "- %s", rsci_node_list_words(&group->nodes.numbers).text);
        if (group->count > 1)
            rsci_page_add(page, " (%s)", rsci_count_words(group->count).text);
        rsci_page_add(page, ": ");
        rsci_add_state_words(page, group);
        rsci_page_end_item(page);
    }
}

static void print_limits(struct rsci_page *page, const struct rsci_hearing *hearing)
{
    uint64_t left_out = 0;
    bool lacks_census = false;
    for (uint32_t node = 0; node < hearing->run->node_count; node++) {
        const struct rsci_statement *statement = &hearing->statements[node];
        rsci_accumulate(&left_out, statement->left_out);
        lacks_census |= statement->presence == RSCI_HEARD && !statement->has_census;
    }
    lacks_census &= hearing->source == RSCI_FROM_LOGS;
    if (left_out == 0 && !lacks_census)
        return;
    rsci_page_heading(page, NULL);
    if (left_out > 0)
        rsci_page_add(page, "The nodes' lists are bounded, and leave out %s or more.",
                      rsci_amount_words(left_out, "wait").text);
    if (lacks_census)
        rsci_page_add(
            page, " A node logs its waits once it has stalled for as long as -prof:stall says.");
    rsci_page_end_paragraph(page);
}

void rsci_print_why(const struct rsci_verdict *verdict)
{
    const struct rsci_hearing *hearing = &verdict->hearing;
    const struct rsci_run *run = hearing->run;
    struct rsci_page page = {0};
    rsci_page_add(
        &page, "Run " RSCI_RUN_ID_FORMAT " of %s on %s, from %s", run->catalog.run_id,
        rsci_name_words(run->program ? run->program : "a program", RSCI_NAME_COLUMNS).text,
        rsci_amount_words(run->node_count, "node").text,
        hearing->source == RSCI_FROM_LOGS ? "its logs" : "the job itself");
    rsci_page_end_paragraph(&page);
    rsci_page_heading(&page, rsci_words_of("Verdict: %s", rsci_verdict_name(verdict)).text);
    rsci_add_verdict_words(&page, verdict);
    rsci_page_end_paragraph(&page);
    if (verdict->reason != RSCI_REASON_FINISHED) {
        if (verdict->reason != RSCI_REASON_DEADLOCK)
            print_rates(&page, &verdict->pace);
        print_chains(&page, &verdict->chains);
        print_backlogs(&page, hearing);
        print_groups(&page, &verdict->groups);
        print_limits(&page, hearing);
    }
    rsci_page_fini(&page);
}
