#include "tools/load/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/macros.h"

enum {
    BOOKKEEPING_BYTES = 56 /* of a row: in the index, the order and the allocator */
};

struct entry {
    struct rsci_table_key key;
    struct entry *same_hash;
    uint64_t rank;
    size_t place;
    uint64_t row[];
};

static uint64_t hash_of(struct rsci_table_key key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < RSCI_COUNT_OF(key.parts); i++)
        hash = rsci_hash_number(hash + key.parts[i]);
    return hash | 1;
}

static struct entry **entries_of(const struct rsci_table *table)
{
    return RSCI_BUFFER_ITEMS(&table->order, struct entry *);
}

void *rsci_table_find(const struct rsci_table *table, struct rsci_table_key key)
{
    struct entry *entry = rsci_map_get(&table->index, hash_of(key));
    while (entry && memcmp(&entry->key, &key, sizeof key) != 0)
        entry = entry->same_hash;
    return entry ? entry->row : NULL;
}

void *rsci_table_row(struct rsci_table *table, struct rsci_table_key key, size_t row_bytes)
{
    void *row = rsci_table_find(table, key);
    if (row || !rsci_allowance_take(&table->allowance,
                                    sizeof(struct entry) + row_bytes + BOOKKEEPING_BYTES))
        return row;
    struct entry *entry = rsci_allocate(sizeof *entry + row_bytes);
    uint64_t hash = hash_of(key);
    entry->key = key;
    entry->same_hash = rsci_map_get(&table->index, hash);
    if (rsci_map_put(&table->index, hash, entry) != RSC_OK)
        rsci_out_of_memory();
    *(struct entry **)rsci_array_add(&table->order, sizeof(void *)) = entry;
    table->count++;
    return entry->row;
}

const char *rsci_table_intern(struct rsci_table *table, const char *text)
{
    size_t length = strlen(text);
    uint32_t hash = rsci_hash(RSCI_HASH_SEED, text, length);
    for (uint64_t attempt = 0;; attempt++) {
        char *copy = rsci_table_row(table, RSCI_KEY(hash, length, attempt), length + 1);
        if (!copy)
            return "?";
        if (!*copy)
            return memcpy(copy, text, length + 1);
        if (strcmp(copy, text) == 0)
            return copy;
    }
}

void *rsci_table_at(const struct rsci_table *table, size_t index)
{
    return entries_of(table)[index]->row;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct entry *a = *(struct entry *const *)left;
    const struct entry *b = *(struct entry *const *)right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void rsci_table_rank(struct rsci_table *table, size_t offset)
{
    struct entry **entries = entries_of(table);
    for (size_t i = 0; i < table->count; i++) {
        entries[i]->rank = entries[i]->row[offset / sizeof(uint64_t)];
        entries[i]->place = i;
    }
    if (table->count > 1)
        qsort(entries, table->count, sizeof(void *), compare_ranks);
}

void rsci_table_fini(struct rsci_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(entries_of(table)[i]);
    rsci_map_fini(&table->index, NULL);
    rsci_buffer_fini(&table->order);
    *table = RSCI_TABLE(table->allowance.what, table->allowance.damage);
}
