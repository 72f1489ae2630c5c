#include "tools/load/meta.h"

#include <string.h>

void rsci_meta_note(struct rsci_table *pairs, struct rsci_table *texts, uint32_t node,
                    const struct rsci_meta_record *record)
{
    const char *key = rsci_table_intern(texts, record->key);
    struct rsci_meta_pair *pair =
        rsci_table_row(pairs, RSCI_KEY((uintptr_t)key, record->author), sizeof *pair);
    if (!pair)
        return;
    if (!pair->key || pair->node == node) {
        *pair = (struct rsci_meta_pair){.key = key,
                                        .value = rsci_table_intern(texts, record->value),
                                        .type = record->value_type,
                                        .author = record->author,
                                        .node = node};
        return;
    }
    if (node != pair->latest_node)
        pair->earlier_differ |= pair->latest_differs;
    pair->latest_node = node;
    pair->latest_differs = strcmp(pair->value, record->value) != 0;
}
