#include "tools/export/model/index.h"

#include <stdlib.h>
#include <string.h>

#include "tools/load/memory.h"

enum {
    PAGE_ROWS = 64,
    CACHED_PAGES = 4096
};

struct rsci_index_page {
    size_t number;
    size_t count;
    struct rsci_index_row rows[PAGE_ROWS];
};

void rsci_index_add(struct rsci_index *index, struct rsci_index_row row)
{
    rsci_sorter_add(&index->sorter, &row);
}

struct sealing {
    struct rsci_index *index;
    void (*kept)(void *context, const struct rsci_index_row *row);
    void *context;
    uint64_t rows;
    bool has_best;
    struct rsci_index_row best;
};

static void keep_best(struct sealing *sealing)
{
    struct rsci_index *index = sealing->index;
    if (!sealing->has_best)
        return;
    if (sealing->rows++ % PAGE_ROWS == 0)
        *(uint64_t *)rsci_array_add(&index->first_handles, sizeof(uint64_t)) = sealing->best.handle;
    char *room = rsci_spool_reserve(&index->pages, sizeof sealing->best);
    rsci_spool_commit(&index->pages, mempcpy(room, &sealing->best, sizeof sealing->best));
    if (sealing->kept)
        sealing->kept(sealing->context, &sealing->best);
}

static void take_row(void *context, const void *words)
{
    struct sealing *sealing = context;
    struct rsci_index_row row;
    memcpy(&row, words, sizeof row);
    bool is_repeat = sealing->has_best && row.handle == sealing->best.handle;
    sealing->index->had_repeats |= is_repeat;
    if (!is_repeat)
        keep_best(sealing);
    if (!is_repeat || row.rank < sealing->best.rank)
        sealing->best = row;
    sealing->has_best = true;
}

void rsci_index_seal(struct rsci_index *index,
                     void (*kept)(void *context, const struct rsci_index_row *row), void *context)
{
    struct sealing sealing = {.index = index, .kept = kept, .context = context};
    rsci_sorter_drain(&index->sorter, take_row, &sealing);
    keep_best(&sealing);
    index->cache = rsci_allocate(CACHED_PAGES * sizeof(void *));
}

static const struct rsci_index_page *page_at(const struct rsci_index *index, size_t number)
{
    struct rsci_index_page **slot = &index->cache[number % CACHED_PAGES];
    if (*slot && (*slot)->number == number)
        return *slot;
    struct rsci_index_page *page = *slot = *slot ? *slot : rsci_allocate(sizeof *page);
    uint64_t offset = number * sizeof page->rows;
    size_t bytes = RSCI_MIN(sizeof page->rows, rsci_spool_size(&index->pages) - offset);
    rsci_spool_read(&index->pages, offset, page->rows, bytes);
    page->number = number;
    page->count = bytes / sizeof *page->rows;
    return page;
}

/* The last item that starts with a handle up to this one, or else the first. It has no branch to
 * mispredict, which is most of what bsearch() costs. */
static size_t search(const void *items, size_t item_bytes, size_t count, uint64_t handle)
{
    size_t low = 0;
    for (size_t half; (half = count / 2) > 0; count -= half) {
        uint64_t found;
        memcpy(&found, (const char *)items + (low + half) * item_bytes, sizeof found);
        low += found <= handle ? half : 0;
    }
    return low;
}

const struct rsci_index_row *rsci_index_find(const struct rsci_index *index, uint64_t handle)
{
    size_t pages = RSCI_BUFFER_COUNT(&index->first_handles, uint64_t);
    if (handle == 0 || pages == 0)
        return NULL;
    const struct rsci_index_page *page =
        page_at(index, search(index->first_handles.data, sizeof handle, pages, handle));
    const struct rsci_index_row *row =
        &page->rows[search(page->rows, sizeof *row, page->count, handle)];
    return row->handle == handle ? row : NULL;
}

void rsci_index_fini(struct rsci_index *index)
{
    for (size_t i = 0; i < CACHED_PAGES; i++)
        free(index->cache[i]);
    free(index->cache);
    rsci_buffer_fini(&index->first_handles);
    rsci_spool_fini(&index->pages);
}
