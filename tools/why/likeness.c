#include "tools/why/likeness.h"

#include <stdlib.h>

#include "base/hash.h"
#include "tools/load/figures.h"

/* The rest only link these, or depend on which node owns an event. */
static bool is_a_trait(enum rsc_entry_type type)
{
    return type == RSC_ENTRY_TASK || type == RSC_ENTRY_THREAD || type == RSC_ENTRY_DEFERRED ||
           type == RSC_ENTRY_BUSY || type == RSC_ENTRY_MESSAGES || type == RSC_ENTRY_SHUTDOWN ||
           type == RSC_ENTRY_UNREAD || type == RSC_ENTRY_STARTUP;
}

static struct rsci_trait trait_of(const struct rsci_entry *entry, const struct rsci_chains *chains)
{
    const struct rsci_entry_record *said = &entry->said;
    const struct rsci_vertex *awaited =
        said->awaits ? rsci_table_find(&chains->graph.vertices, RSCI_KEY(said->awaits)) : NULL;
    return (struct rsci_trait){
        .type = (enum rsc_entry_type)said->entry_type,
        .kind = said->kind,
        .name = said->entry_type == RSC_ENTRY_BUSY ? NULL : said->name,
        .place = said->place,
        .awaited = awaited ? awaited->entry : NULL,
    };
}

/* Nodes at different generations of a barrier are not alike. */
static uint64_t hash_of(const struct rsci_trait *trait)
{
    const struct rsci_entry_record *awaited = trait->awaited ? &trait->awaited->said : NULL;
    const uint64_t parts[] = {trait->type,
                              (uintptr_t)trait->kind,
                              (uintptr_t)trait->name,
                              (uintptr_t)trait->place,
                              awaited ? awaited->entry_type : 0,
                              awaited && awaited->generation ? awaited->gives : 0};
    uint64_t hash = 0;
    for (size_t i = 0; i < RSCI_COUNT_OF(parts); i++)
        hash = rsci_hash_number(hash + parts[i]);
    return hash;
}

/* Returns a hash of the set. */
static uint64_t collect_traits(const struct rsci_hearing *hearing, const struct rsci_chains *chains,
                               const struct rsci_statement *statement, struct rsci_buffer *traits)
{
    struct rsci_table seen = RSCI_TABLE("states", NULL);
    uint64_t sum = 0;
    for (size_t i = 0; i < statement->entry_count; i++) {
        struct rsci_trait trait =
            trait_of(rsci_hearing_entry(hearing, statement->first_entry + i), chains);
        uint64_t hash = hash_of(&trait);
        if (!is_a_trait(trait.type) || rsci_table_find(&seen, RSCI_KEY(hash)) ||
            !rsci_table_row(&seen, RSCI_KEY(hash), sizeof hash))
            continue;
        sum += hash;
        *(struct rsci_trait *)rsci_array_add(traits, sizeof trait) = trait;
    }
    rsci_table_fini(&seen);
    return sum;
}

static void add_node(struct rsci_table *groups, const struct rsci_hearing *hearing,
                     const struct rsci_chains *chains, uint32_t node, bool is_absent)
{
    const struct rsci_statement *statement = &hearing->statements[node];
    bool is_heard = statement->presence == RSCI_HEARD;
    struct rsci_like_nodes like = {
        .presence = statement->presence,
        .has_census = is_heard && statement->has_census,
        .hides_tasks = is_heard && statement->last.operations == RSCI_ABSENT,
        .is_lost = statement->is_lost,
        .is_absent = is_absent,
        .is_running = is_heard && !statement->has_census && statement->last.running > 0,
    };
    uint64_t hash = like.has_census ? collect_traits(hearing, chains, statement, &like.traits) : 0;
    const bool flags[] = {like.has_census, like.hides_tasks, like.is_lost, like.is_absent,
                          like.is_running};
    struct rsci_like_nodes *group = rsci_table_row(
        groups, RSCI_KEY(like.presence, rsci_hash(RSCI_HASH_SEED, flags, sizeof flags), hash),
        sizeof *group);
    if (group && group->count == 0)
        *group = like;
    else
        rsci_buffer_fini(&like.traits);
    if (!group)
        return;
    group->count++;
    rsci_node_list_add(&group->nodes, node);
}

void rsci_likeness_init(struct rsci_table *groups, const struct rsci_hearing *hearing,
                        const struct rsci_chains *chains)
{
    *groups = RSCI_TABLE("states of nodes", &hearing->run->damage);
    const struct rsci_node_list *absent = &chains->blamed[RSCI_ENDS_IN_ARRIVAL];
    size_t next = 0;
    for (uint32_t node = 0; node < hearing->run->node_count; node++) {
        bool is_absent =
            next < rsci_node_list_count(absent) && rsci_node_list_items(absent)[next] == node;
        next += is_absent;
        add_node(groups, hearing, chains, node, is_absent);
    }
    rsci_table_rank(groups, offsetof(struct rsci_like_nodes, count));
}

void rsci_likeness_fini(struct rsci_table *groups)
{
    for (size_t i = 0; i < groups->count; i++) {
        struct rsci_like_nodes *group = rsci_table_at(groups, i);
        rsci_node_list_fini(&group->nodes);
        rsci_buffer_fini(&group->traits);
    }
    rsci_table_fini(groups);
}
