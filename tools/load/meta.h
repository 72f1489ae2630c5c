/* The values of a run's metadata, as its nodes logged them. */
#ifndef TOOLS_LOAD_META_H
#define TOOLS_LOAD_META_H

#include "profiling/log/records.h"
#include "tools/load/table.h"

/* The last value of the lowest node that has the key. Its row's key is the interned `key`, and
 * then the author. */
struct rsci_meta_pair {
    const char *key;
    const char *value;
    uint64_t type;   /* enum rsc_value_type, if the log is to be believed */
    uint64_t author; /* enum rsci_meta_author, likewise */
    uint32_t node;

    uint32_t latest_node; /* whose value may yet change */
    bool latest_differs;
    bool earlier_differ;
};

/* Call for one node after another, in rising order. */
void rsci_meta_note(struct rsci_table *pairs, struct rsci_table *texts, uint32_t node,
                    const struct rsci_meta_record *record);

/* Whether another node ended with another value. */
static inline bool rsci_meta_varies(const struct rsci_meta_pair *pair)
{
    return pair->earlier_differ || pair->latest_differs;
}

#endif
