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

static void print_rates(struct rsci_page *page, const struct rsci_pace *pace)
{
    if (pace->window_ns == 0 || !pace->tells_completions)
        return;
    rsci_page_heading(
        page, rsci_words_of("A second, over the last %s", rsci_duration_words(pace->window_ns).text)
                  .text);
    rsci_page_add(page, "operations\tgenerations\tmessages\twork items\n%.1f\t%.1f\t%.1f\t%.1f\n",
                  pace->operations.per_second, pace->generations.per_second,
                  pace->messages.per_second, pace->work_items.per_second);
    rsci_page_end_table(page, "rrrr");
}

static void print_step(struct rsci_page *page, const struct rsci_wait_chain *chain, size_t index)
{
    const struct rsci_chain_step *step = rsci_wait_chain_step(chain, index);
    rsci_page_add(page, "%zu. ", index + 1);
    if (step->entry)
        rsci_page_add(page, "node %" PRIu32 ": ", step->entry->node);
    rsci_add_step_words(page, step);
    rsci_page_end_item(page);
}

/* A long one keeps its two ends. */
static void print_chain(struct rsci_page *page, const struct rsci_wait_chain *chain)
{
    bool is_cycle = chain->end == RSCI_ENDS_IN_CYCLE;
    rsci_page_heading(page, is_cycle
                                ? "A cycle: each waits for the next, and the last for the first"
                                : "A chain of waits: each waits for the next");
    size_t length = rsci_wait_chain_length(chain);
    size_t skipped = length - rsci_rows_shown(length, MOST_STEPS);
    for (size_t i = 0; i < length; i++) {
        if (skipped > 0 && i == MOST_STEPS / 2) {
            rsci_page_add(page, "... %s", rsci_amount_words(skipped, "more step").text);
            rsci_page_end_item(page);
            i += skipped;
        }
        print_step(page, chain, i);
    }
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

static void print_chains(struct rsci_page *page, const struct rsci_chains *chains)
{
    uint64_t found = 0;
    uint64_t shown = 0;
    for (enum rsci_chain_end end = 0; end < RSCI_CHAIN_ENDS; end++) {
        found += chains->found[end];
        for (size_t i = 0; i < rsci_chains_kept(chains, end) && shown < MOST_CHAINS &&
                           page->lines < LINES_FOR_CHAINS;
             i++, shown++)
            print_chain(page, &chains->kept[end][i]);
    }
    if (shown == found)
        return;
    rsci_page_heading(page, NULL);
    rsci_page_add(page, "Other cycles and roots: %s. --json has more of them.",
                  rsci_count_words(found - shown).text);
    rsci_page_end_paragraph(page);
}

struct backlog {
    uint64_t messages;
    uint64_t peer;
    const char *kind;
    struct rsci_node_list senders;
};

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
            rsci_page_add(page, "to node %" PRIu64 "\t%s\tsuch as '%s'\tfrom %s\n", backlog->peer,
                          rsci_amount_words(backlog->messages, "message").text,
                          rsci_name_words(backlog->kind, RSCI_NAME_COLUMNS).text,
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
