/* Every id of an export comes from here. The reader wants each to be unique over all files, and
 * takes a thing's node from its id.
 *
 * Handles that are laid out as in Realm stay as they are. Ids that we make up keep out of Realm's
 * way: events have generation 0, and rows and memories have indexes that no node reaches. */
#ifndef TOOLS_EXPORT_LEGION_IDS_H
#define TOOLS_EXPORT_LEGION_IDS_H

#include "tools/load/table.h"

struct rsci_legion_ids {
    uint32_t node; /* whose file is being written */
    uint32_t events_of_node;
    uint32_t rows_of_node;
    uint32_t barriers;
    uint32_t kinds;
    uint64_t operations;
    bool ran_out; /* the export must fail */
    struct rsci_table renamed;
};

void rsci_legion_ids_init(struct rsci_legion_ids *ids, struct rsci_damage *damage);
/* Call it first, if the files are to be read with Legion's own. */
void rsci_legion_ids_avoid_legion(struct rsci_legion_ids *ids);
void rsci_legion_ids_fini(struct rsci_legion_ids *ids);
/* What is made up from now on belongs to that node. Once for each. */
void rsci_legion_ids_enter(struct rsci_legion_ids *ids, uint32_t node);

uint64_t rsci_legion_new_event(struct rsci_legion_ids *ids);
uint64_t rsci_legion_new_operation(struct rsci_legion_ids *ids); /* also serves a provenance */
uint32_t rsci_legion_new_kind(struct rsci_legion_ids *ids);
/* `processor` is its handle, or 0. */
uint64_t rsci_legion_new_row(struct rsci_legion_ids *ids, uint64_t processor);

/* 0 stays 0. Each generation of a barrier becomes the first of a barrier of its own: the reader
 * chains generations, and panics at a gap such as a window or a sample leaves. */
uint64_t rsci_legion_event(struct rsci_legion_ids *ids, uint64_t event);
bool rsci_legion_is_barrier(uint64_t id);
/* The event of the box that stands for a node as a whole. */
uint64_t rsci_legion_node_event(uint32_t node);

/* The reader knows an instance by an event. 0 if there is no room to remember one more. */
uint64_t rsci_legion_instance(struct rsci_legion_ids *ids, uint64_t instance);
/* The same, for its one record. A handle that was used before gets another event. */
uint64_t rsci_legion_new_instance(struct rsci_legion_ids *ids, uint64_t instance);

/* One that does not tell its node is put on the node that first names it. */
uint64_t rsci_legion_memory(struct rsci_legion_ids *ids, uint64_t memory);
uint64_t rsci_legion_spare_memory(const struct rsci_legion_ids *ids);
uint32_t rsci_legion_memory_node(uint64_t id);

#endif
