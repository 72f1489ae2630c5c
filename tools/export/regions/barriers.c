#include "tools/export/regions/barriers.h"

const char *rsci_barrier_index_name(const struct rsci_barrier_index *index, uint64_t handle)
{
    const char **name = rsci_table_find(&index->names, RSCI_KEY(handle));
    return name ? *name : "";
}

const struct rsci_last_arrivals *rsci_barrier_index_lateness(const struct rsci_barrier_index *index,
                                                             uint32_t node)
{
    struct rsci_last_arrivals **first = rsci_table_find(&index->firsts, RSCI_KEY(node));
    return first ? *first : NULL;
}

static void add_name(struct rsci_barrier_index *index, struct rsci_run *run,
                     const struct rsci_barrier_record *record)
{
    const char **name = *record->name
                            ? rsci_table_row(&index->names, RSCI_KEY(record->barrier), sizeof *name)
                            : NULL;
    if (name)
        *name = rsci_table_intern(&run->texts, record->name);
}

static void add_lateness(struct rsci_barrier_index *index, const struct rsci_growth *growth)
{
    const char *name = rsci_barrier_index_name(index, growth->subject);
    struct rsci_last_arrivals **first =
        rsci_table_row(&index->firsts, RSCI_KEY(growth->last_node), sizeof(void *));
    struct rsci_last_arrivals *row =
        rsci_table_row(&index->lateness, RSCI_KEY(growth->last_node, (uintptr_t)name), sizeof *row);
    if (!first || !row)
        return;
    if (!row->barrier) {
        *row = (struct rsci_last_arrivals){name, .next = *first};
        *first = row;
    }
    row->ns += growth->ns;
    row->count += growth->count;
}

static void add_owner(struct rsci_barrier_index *index, const struct rsci_scene *scene,
                      const struct rsci_site *owner)
{
    struct rsci_gains gains;
    rsci_gains_read(&gains, scene, owner, NULL, NULL);
    for (size_t i = 0; i < gains.totals.latest.count; i++) {
        const struct rsci_record *record = rsci_totals_at(&gains.totals, i);
        if (record->type == RSCI_RECORD_BARRIER)
            add_name(index, owner->run, &record->barrier);
    }
    for (size_t i = 0; i < gains.growths.count; i++) {
        const struct rsci_growth *growth = rsci_table_at(&gains.growths, i);
        if (growth->type == RSCI_RECORD_BARRIER_LATE)
            add_lateness(index, growth);
    }
    rsci_gains_fini(&gains);
}

void rsci_barrier_index_init(struct rsci_barrier_index *index, const struct rsci_scene *scene,
                             const struct rsci_site *site)
{
    struct rsci_damage *damage = &site->run->damage;
    *index = (struct rsci_barrier_index){RSCI_TABLE("barriers", damage),
                                         RSCI_TABLE("late arrivals", damage),
                                         RSCI_TABLE("nodes that came last", damage)};
    struct rsci_site owner = *site;
    for (uint32_t node = 0; node < site->run->node_count; node++) {
        owner.node = site->first_node + node;
        owner.log = rsci_run_node(site->run, node);
        if (owner.log)
            add_owner(index, scene, &owner);
    }
}

void rsci_barrier_index_fini(struct rsci_barrier_index *index)
{
    rsci_table_fini(&index->names);
    rsci_table_fini(&index->lateness);
    rsci_table_fini(&index->firsts);
}
