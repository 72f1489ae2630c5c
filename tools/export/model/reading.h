/* The first of the two steps, for one node. See Note [Two steps]. Times here are the scene's, but
 * are cut to its window only on their way to the tape. */
#ifndef TOOLS_EXPORT_MODEL_READING_H
#define TOOLS_EXPORT_MODEL_READING_H

#include "tools/export/model/model.h"
#include "tools/load/figures.h"

struct rsci_reading {
    rsci_items *items;
    const struct rsci_scene *scene;
    const struct rsci_site *site;
    struct rsci_taped_site *taped;
    int64_t end;          /* of the node's log */
    int64_t detail_start; /* up to which -prof:keep has left only totals, or RSCI_ABSENT */
    struct rsci_tape_writer writer;
    const char *kind_names[RSC_MAX_KINDS];
    struct rsci_map listed_memories;

    struct rsci_threads *threads;
    struct rsci_sweep *sweep;
    struct rsci_gauges *gauges;
    struct rsci_sorter instances;
    struct rsci_sorter episodes;
};

void rsci_read_site(rsci_items *items, const struct rsci_site *site, struct rsci_taped_site *taped);

/* From the node's local time. RSCI_ABSENT stays absent. */
int64_t rsci_reading_time(const struct rsci_reading *reading, int64_t local);
/* When an item of that length began, given its end in local time and in the scene's. */
int64_t rsci_reading_start(const struct rsci_reading *reading, int64_t local_end, int64_t end,
                           uint64_t length_ns);
/* A copy with all its times in the scene's, none before its cause, and all its handles too. */
struct rsci_record rsci_reading_record(const struct rsci_reading *reading,
                                       const struct rsci_record *local);
const char *rsci_reading_kind_name(struct rsci_reading *reading, uint64_t kind);
/* Lists the memory before the node's items, if it is the node's. `record` may be NULL. */
void rsci_reading_name_memory(struct rsci_reading *reading, uint64_t memory,
                              const struct rsci_memory_record *record);

/* Returns the item's number on the tape. */
uint64_t rsci_reading_put(struct rsci_reading *reading, enum rsci_item_type type, const void *item,
                          size_t bytes);
#define RSCI_PUT(reading, TYPE, item) \
    rsci_reading_put(reading, RSCI_ITEM_##TYPE, &(item), sizeof(item))

/* Without a window all is shown, even from before job time began, so that counts agree. */
static inline bool rsci_reading_shows(const struct rsci_reading *reading, int64_t start,
                                      int64_t end)
{
    const struct rsci_scene *scene = reading->scene;
    return !scene->is_windowed ||
           ((end > scene->from || start >= scene->from) && (start < scene->to || end <= scene->to));
}

static inline int64_t rsci_reading_cut(const struct rsci_reading *reading, int64_t time)
{
    return RSCI_MAX(RSCI_MIN(time, reading->scene->to), reading->scene->from);
}

/* A time that should come no later than `next`, and is taken for that if it is absent. */
static inline int64_t rsci_no_later(int64_t time, int64_t next)
{
    return time == RSCI_ABSENT ? next : RSCI_MIN(time, next);
}

/* Orders as the time does, and leaves two bits to break ties. */
static inline uint64_t rsci_time_key(int64_t time)
{
    return (uint64_t)(rsci_bounded_time(time) + RSCI_FARTHEST_NS) << 2;
}

#endif
