/* Rows that are found by a key, and never move. */
#ifndef TOOLS_LOAD_TABLE_H
#define TOOLS_LOAD_TABLE_H

#include "base/map.h"
#include "tools/load/memory.h"

struct rsci_table_key {
    uint64_t parts[3];
};
#define RSCI_KEY(...) ((struct rsci_table_key){{__VA_ARGS__}})

struct rsci_table {
    struct rsci_allowance allowance;
    size_t count;
    struct rsci_map index;
    struct rsci_buffer order;
};
#define RSCI_TABLE(rows_are, list) \
    ((struct rsci_table){.allowance = {.what = (rows_are), .damage = (list)}})

void *rsci_table_find(const struct rsci_table *table, struct rsci_table_key key);
/* The key's row, zeroed if it is new. NULL if the table is full. */
void *rsci_table_row(struct rsci_table *table, struct rsci_table_key key, size_t row_bytes);
/* The one copy of a text in a table that holds nothing else, so that its address can be a key. */
const char *rsci_table_intern(struct rsci_table *table, const char *text);

/* Rows are in the order of their making, until they are ranked. */
void *rsci_table_at(const struct rsci_table *table, size_t index);
/* Orders the rows by the uint64_t at `offset`, largest first. Equal rows keep their order. */
void rsci_table_rank(struct rsci_table *table, size_t offset);

/* Leaves it empty, and ready for use. */
void rsci_table_fini(struct rsci_table *table);

#endif
