#include "profiling/gather/roll.h"

#include <stdlib.h>

#include "base/tree.h"
#include "profiling/gather/unheard.h"
#include "profiling/profiler.h"

static int by_node(const void *left, const void *right)
{
    return (int)((const struct rsci_roll_entry *)left)->node -
           (int)((const struct rsci_roll_entry *)right)->node;
}

rsc_status rsci_roll_init(struct rsci_roll *roll, const rsc_profiler *profiler,
                          const struct rsc_request *request)
{
    bool is_one = request->subject == RSC_SUBJECT_NODE;
    const uint32_t *listed = is_one ? &request->node : request->nodes;
    uint32_t count = is_one ? 1 : listed ? request->node_count : profiler->host.nodes;
    *roll = (struct rsci_roll){.entries = calloc(count, sizeof *roll->entries)};
    if (!roll->entries)
        return RSC_ERR_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        roll->entries[i].node = listed ? listed[i] : i;
    if (listed)
        qsort(roll->entries, count, sizeof *roll->entries, by_node);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || roll->entries[i].node != roll->entries[roll->count - 1].node)
            roll->entries[roll->count++] = roll->entries[i];
    }
    return RSC_OK;
}

void rsci_roll_fini(struct rsci_roll *roll)
{
    free(roll->entries);
}

#define EACH_ENTRY(entry, roll)                                                                    \
    for (struct rsci_roll_entry *entry = (roll)->entries; entry < (roll)->entries + (roll)->count; \
         entry++)

/* An unheard node may be stopped, and must not be buried under queries. But it may be that only a
 * message was lost, so it gets one each time that its silence has doubled. */
static enum rsci_progress progress_at_start(const struct rsci_roll_entry *entry)
{
    uint64_t unheard = entry->rounds_unheard;
    if (unheard == 0)
        return RSCI_DUE;
    return (unheard & (unheard - 1)) == 0 ? RSCI_TO_REMIND : RSCI_PASSED_OVER;
}

/* The last round goes to every node, since it also closes their windows. */
void rsci_roll_begin_round(struct rsci_roll *roll, bool is_last)
{
    roll->missing = 0;
    EACH_ENTRY (entry, roll) {
        entry->progress = is_last ? RSCI_DUE : progress_at_start(entry);
        roll->missing += entry->progress == RSCI_DUE;
    }
}

static struct rsci_addressee addressee_of(const struct rsci_roll_entry *entry)
{
    return (struct rsci_addressee){entry->rounds_counted, entry->node};
}

static void ask_directly(struct rsci_roll *roll, rsc_profiler *profiler,
                         const struct rsci_query *query, struct rsci_roll_entry *entry)
{
    struct rsci_addressee addressee = addressee_of(entry);
    bool sent = rsci_query_send(profiler, query, &addressee, 1);
    entry->progress = sent ? RSCI_ASKED_DIRECTLY : RSCI_PASSED_OVER;
    roll->missing -= !sent;
}

void rsci_roll_call(struct rsci_roll *roll, rsc_profiler *profiler, const struct rsci_query *query,
                    bool may_relay)
{
    struct rsci_buffer relayed = {0};
    EACH_ENTRY (entry, roll) {
        struct rsci_addressee addressee = addressee_of(entry);
        if (entry->progress == RSCI_TO_REMIND) {
            rsci_query_send(profiler, query, &addressee, 1);
            entry->progress = RSCI_PASSED_OVER;
            entry->was_queried = true;
        }
        if (entry->progress != RSCI_DUE ||
            (!entry->was_queried && rsci_unheard_withholds(profiler, entry->node)))
            continue;
        entry->was_queried = true;
        if (may_relay && !entry->was_silent && entry->node != profiler->host.node)
            rsci_buffer_append(&relayed, &addressee, sizeof addressee);
        else
            ask_directly(roll, profiler, query, entry);
    }
    size_t count = RSCI_BUFFER_COUNT(&relayed, struct rsci_addressee);
    if (count > RSCI_TREE_FANOUT)
        rsci_query_scatter(profiler, query, RSCI_BUFFER_ITEMS(&relayed, struct rsci_addressee),
                           count);
    rsci_buffer_fini(&relayed);
    EACH_ENTRY (entry, roll) {
        if (count <= RSCI_TREE_FANOUT && entry->progress == RSCI_DUE && entry->was_queried)
            ask_directly(roll, profiler, query, entry);
    }
}

struct rsci_roll_entry *rsci_roll_find(const struct rsci_roll *roll, uint64_t node)
{
    struct rsci_roll_entry like = {.node = (uint32_t)node};
    return bsearch(&like, roll->entries, roll->count, sizeof like, by_node);
}

bool rsci_roll_count(struct rsci_roll *roll, const struct rsci_part *part)
{
    RSCI_EACH_NODE_OF_PART (node, part) {
        const struct rsci_roll_entry *entry = rsci_roll_find(roll, node);
        if (!entry || entry->progress == RSCI_COUNTED)
            return false;
    }
    RSCI_EACH_NODE_OF_PART (node, part) {
        struct rsci_roll_entry *entry = rsci_roll_find(roll, node);
        roll->missing -= entry->progress != RSCI_PASSED_OVER;
        entry->progress = RSCI_COUNTED;
    }
    return true;
}

uint32_t rsci_roll_end_round(struct rsci_roll *roll, rsc_profiler *profiler, uint64_t round,
                             struct rsci_buffer *ranges)
{
    uint32_t silent = 0;
    EACH_ENTRY (entry, roll) {
        entry->was_silent = entry->progress != RSCI_COUNTED;
        if (entry->progress == RSCI_PASSED_OVER)
            entry->rounds_unheard += entry->rounds_unheard > 0;
        else
            entry->rounds_unheard = entry->was_silent;
        if (entry->was_silent && entry->progress != RSCI_PASSED_OVER)
            rsci_unheard_miss(profiler, entry->node);
        if (!entry->was_silent)
            entry->rounds_counted = round + 1;
        else if (ranges)
            rsci_ranges_add(ranges, (struct rsc_node_range){entry->node, 1});
        silent += entry->was_silent;
    }
    return silent;
}
