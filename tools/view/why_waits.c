/* The words for one step of a chain, and for the state of a node. */
#include "tools/view/node_words.h"
#include "tools/view/why_words.h"

enum {
    PLACE_COLUMNS = 60,
    MOST_TRAITS = 3
};

static struct rsci_words quoted(const char *name)
{
    return rsci_words_of("'%s'", rsci_name_words(name, RSC_NAME_BYTES).text);
}

static void add_place(struct rsci_page *page, const char *place)
{
    if (*place)
        rsci_page_add(page, " in %s", rsci_name_words(place, PLACE_COLUMNS).text);
}

static struct rsci_words generation_words(const struct rsci_entry_record *said)
{
    return rsci_words_of("generation %" PRIu64 " of %s%s", said->generation,
                         *said->name ? "barrier " : "a barrier",
                         *said->name ? quoted(said->name).text : "");
}

static void add_generation(struct rsci_page *page, const struct rsci_chain_step *step)
{
    const struct rsci_entry_record *said = &step->entry->said;
    const struct rsci_node_list *absent = &step->vertex->absent;
    rsci_page_add(page, "%s lacks %s", generation_words(said).text,
                  rsci_amount_words(said->count, "arrival").text);
    if (rsci_node_list_count(absent) > 0)
        rsci_page_add(page, "; %s %s", rsci_node_list_words(&absent->numbers).text,
                      said->generation > 1 ? "arrived last time but not now"
                                           : "made less than an equal share");
    if (step->is_guess)
        rsci_page_add(page, "; the next step may be why");
}

static void add_user_event(struct rsci_page *page, const struct rsci_chain_step *step)
{
    const struct rsci_entry_record *said = &step->entry->said;
    rsci_page_add(page, "user event %s, made by %s%s", rsci_handle_words(said->gives).text,
                  said->maker ? "task " : "a thread of the program",
                  said->maker ? quoted(said->kind).text : "");
    add_place(page, said->place);
    rsci_page_add(page, step->is_guess ? ", is presumably for the next to trigger"
                                       : ", has not been triggered");
}

void rsci_add_step_words(struct rsci_page *page, const struct rsci_chain_step *step)
{
    if (!step->entry) {
        rsci_page_add(page, "event %s is in no node's list",
                      rsci_handle_words(step->vertex->event).text);
        return;
    }
    const struct rsci_entry_record *said = &step->entry->said;
    struct rsci_words kind = quoted(said->kind);
    switch (said->entry_type) {
    case RSC_ENTRY_TASK:
        rsci_page_add(page, "task %s waits", kind.text);
        add_place(page, said->place);
        break;
    case RSC_ENTRY_THREAD:
        rsci_page_add(page, "a thread of the program waits");
        add_place(page, said->place);
        break;
    case RSC_ENTRY_DEFERRED:
        rsci_page_add(page, "%s waits for its precondition", kind.text);
        break;
    case RSC_ENTRY_READY:
        rsci_page_add(page, "%s is ready, and waits for its turn", kind.text);
        break;
    case RSC_ENTRY_RUNNING:
        rsci_page_add(page, "%s is running", kind.text);
        break;
    case RSC_ENTRY_SENT:
        rsci_page_add(page, "an operation was sent to node %" PRIu64 ", which does not list it",
                      said->peer);
        break;
    case RSC_ENTRY_MERGE:
        rsci_page_add(page, "merged event %s waits for an input",
                      rsci_handle_words(said->gives).text);
        break;
    case RSC_ENTRY_TRIGGER:
        rsci_page_add(page, "user event %s is to be triggered after the next",
                      rsci_handle_words(said->gives).text);
        break;
    case RSC_ENTRY_USER_EVENT:
        add_user_event(page, step);
        break;
    case RSC_ENTRY_ARRIVAL:
        rsci_page_add(page, "an arrival waits for its precondition");
        break;
    case RSC_ENTRY_GENERATION:
        add_generation(page, step);
        break;
    case RSC_ENTRY_LATER:
        rsci_page_add(page, "%s comes after an earlier one", generation_words(said).text);
        break;
    case RSC_ENTRY_ROOM:
        rsci_page_add(page, "there is no room for more messages to node %" PRIu64, said->peer);
        break;
    default:
        rsci_page_add(page, "something holds up event %s", rsci_handle_words(said->gives).text);
        break;
    }
}

static struct rsci_words awaited_words(const struct rsci_entry *awaited)
{
    switch (awaited ? awaited->said.entry_type : 0) {
    case RSC_ENTRY_GENERATION:
    case RSC_ENTRY_LATER:
        return generation_words(&awaited->said);
    case RSC_ENTRY_USER_EVENT:
    case RSC_ENTRY_TRIGGER:
        return rsci_words_of("a user event");
    case RSC_ENTRY_MERGE:
        return rsci_words_of("a merged event");
    case RSC_ENTRY_ROOM:
        return rsci_words_of("room to send");
    case RSC_ENTRY_TASK:
    case RSC_ENTRY_DEFERRED:
    case RSC_ENTRY_READY:
    case RSC_ENTRY_RUNNING:
    case RSC_ENTRY_SENT:
        return rsci_words_of("an operation");
    default:
        return rsci_words_of("an event");
    }
}

static void add_trait(struct rsci_page *page, const struct rsci_trait *trait)
{
    struct rsci_words kind = quoted(trait->kind);
    switch (trait->type) {
    case RSC_ENTRY_BUSY:
        rsci_page_add(page, "running %s", kind.text);
        break;
    case RSC_ENTRY_MESSAGES:
        rsci_page_add(page, "%s in flight", *trait->kind ? kind.text : "messages");
        break;
    case RSC_ENTRY_STARTUP:
        rsci_page_add(page, "in start-up");
        break;
    case RSC_ENTRY_SHUTDOWN:
        rsci_page_add(page, "in shutdown");
        break;
    case RSC_ENTRY_UNREAD:
        rsci_page_add(page, "the lock of its %s is held", quoted(trait->name).text);
        break;
    default:
        rsci_page_add(page, "%s waits for %s",
                      trait->type == RSC_ENTRY_THREAD ? "a thread" : kind.text,
                      awaited_words(trait->awaited).text);
        add_place(page, trait->place);
        break;
    }
}

void rsci_add_state_words(struct rsci_page *page, const struct rsci_like_nodes *group)
{
    static const char *const presences[] = {
        [RSCI_ABSENT_NODE] = "not heard from",
        [RSCI_FELL_SILENT] = "fell silent",
        [RSCI_STOPPED] = "its process is stopped",
        [RSCI_FINISHED] = "finished",
    };
    size_t count = RSCI_BUFFER_COUNT(&group->traits, struct rsci_trait);
    if (group->is_lost)
        rsci_page_add(page, "died first; ");
    if (group->is_absent)
        rsci_page_add(page, "has not arrived; ");
    if (group->presence != RSCI_HEARD)
        rsci_page_add(page, "%s", presences[group->presence]);
    else if (!group->has_census)
        rsci_page_add(page, "%sno list of its waits", group->is_running ? "running; " : "");
    else if (count == 0)
        rsci_page_add(page, group->hides_tasks ? "the runtime does not tell what runs or waits"
                                               : "nothing runs or waits in the runtime");
    size_t shown = rsci_rows_shown(count, MOST_TRAITS + 1);
    for (size_t i = 0; i < shown; i++) {
        rsci_page_add(page, "%s", i ? "; " : "");
        add_trait(page, &RSCI_BUFFER_ITEMS(&group->traits, struct rsci_trait)[i]);
    }
    if (shown < count)
        rsci_page_add(page, "; and %zu more", count - shown);
}
