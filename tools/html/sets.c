#include "tools/html/sets.h"

#include "tools/html/values.h"

enum {
    MEMBERS_A_NODE = 2,  /* the sets of one type may have so many for each node... */
    SPARE_MEMBERS = 2048 /* ...and these besides */
};

struct set {
    const char *name;
    uint64_t type;
    struct rsci_buffer nodes; /* of uint64_t, rising */
};

/* A process is one node, and so groups nothing. */
static const char *const type_names[RSC_SET_NUMA + 1] = {
    [RSC_SET_GROUP] = "group", [RSC_SET_HOST] = "host", [RSC_SET_NUMA] = "numa"};

void rsci_node_sets_init(struct rsci_node_sets *sets, struct rsci_run *run)
{
    *sets = (struct rsci_node_sets){.run = run, .sets = RSCI_TABLE("location sets", &run->damage)};
}

void rsci_node_sets_fini(struct rsci_node_sets *sets)
{
    for (size_t i = 0; i < sets->sets.count; i++)
        rsci_buffer_fini(&((struct set *)rsci_table_at(&sets->sets, i))->nodes);
    rsci_table_fini(&sets->sets);
}

static bool ends_with(const struct set *set, uint32_t node)
{
    size_t count = RSCI_BUFFER_COUNT(&set->nodes, uint64_t);
    return count > 0 && RSCI_BUFFER_ITEMS(&set->nodes, uint64_t)[count - 1] == node;
}

static void join(struct rsci_node_sets *sets, uint64_t type, const char *name)
{
    name = rsci_table_intern(&sets->run->texts, name);
    struct rsci_table_key key = RSCI_KEY(type, (uintptr_t)name);
    struct set *set = rsci_table_find(&sets->sets, key);
    if (set && ends_with(set, sets->node))
        return;
    bool fits = sets->members[type] < MEMBERS_A_NODE * sets->run->node_count + SPARE_MEMBERS;
    set = fits ? rsci_table_row(&sets->sets, key, sizeof *set) : NULL;
    sets->some_left_out |= !set;
    if (!set)
        return;
    set->name = name;
    set->type = type;
    *(uint64_t *)rsci_array_add(&set->nodes, sizeof(uint64_t)) = sets->node;
    sets->members[type]++;
}

void rsci_node_sets_begin_node(struct rsci_node_sets *sets, const struct rsci_node_log *log)
{
    sets->node = log->node;
    if (log->host)
        join(sets, RSC_SET_HOST, log->host);
}

void rsci_node_sets_note(void *context, const struct rsci_record *record)
{
    const struct rsci_set_record *set = &record->set;
    if (record->type == RSCI_RECORD_SET && set->change == RSCI_SET_JOINED &&
        (set->set_type == RSC_SET_GROUP || set->set_type == RSC_SET_NUMA))
        join(context, set->set_type, set->name);
}

json_t *rsci_node_sets_json(const struct rsci_node_sets *sets)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sets->sets.count; i++) {
        const struct set *set = rsci_table_at(&sets->sets, i);
        json_t *nodes = rsci_json_numbers(RSCI_BUFFER_ITEMS(&set->nodes, uint64_t),
                                          RSCI_BUFFER_COUNT(&set->nodes, uint64_t));
        json_array_append_new(list,
                              RSCI_JSON({"type", json_string(type_names[set->type])},
                                        {"name", rsci_html_name(set->name)}, {"nodes", nodes}));
    }
    return RSCI_JSON({"list", list}, {"some_left_out", json_boolean(sets->some_left_out)});
}
