#include "tools/path/holders.h"

#include "tools/load/figures.h"

struct kind_time {
    struct rsci_holder holder;
    uint64_t inside; /* the work item of a handler */
};

static size_t first_to_end_after(const struct rsci_worker_span *spans, size_t count, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (spans[middle].end > time)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void add_overlaps(struct rsci_run *run, const struct rsci_open_chunk *chunk,
                         struct rsci_chunk_search wait, struct rsci_table *holders)
{
    const struct rsci_worker_span *spans =
        RSCI_BUFFER_ITEMS(&chunk->spans, struct rsci_worker_span);
    size_t count = RSCI_BUFFER_COUNT(&chunk->spans, struct rsci_worker_span);
    for (size_t i = first_to_end_after(spans, count, wait.from);
         i < count && spans[i].end - chunk->longest_span_ns < wait.until; i++) {
        int64_t ns = RSCI_MIN(spans[i].end, wait.until) - RSCI_MAX(spans[i].start, wait.from);
        struct kind_time *row =
            ns > 0 ? rsci_table_row(holders, RSCI_KEY(spans[i].kind), sizeof *row) : NULL;
        if (!row)
            continue;
        if (!row->holder.name) {
            struct rsci_logged_kind kind = rsci_run_kind(run, wait.node, spans[i].kind);
            *row = (struct kind_time){.holder.name = kind.name, .inside = kind.inside};
        }
        rsci_accumulate(&row->holder.ns, (uint64_t)ns);
    }
}

static void take_handlers_out_of_items(struct rsci_table *holders)
{
    for (size_t i = 0; i < holders->count; i++) {
        const struct kind_time *row = rsci_table_at(holders, i);
        struct kind_time *item = rsci_table_find(holders, RSCI_KEY(row->inside));
        if (item && row->inside != RSC_NO_KIND)
            item->holder.ns = rsci_excess(item->holder.ns, row->holder.ns);
    }
}

static void fit_into(struct rsci_table *holders, uint64_t wait_ns)
{
    uint64_t total_ns = 0;
    for (size_t i = 0; i < holders->count; i++)
        rsci_accumulate(&total_ns, ((struct rsci_holder *)rsci_table_at(holders, i))->ns);
    for (size_t i = 0; total_ns > wait_ns && i < holders->count; i++) {
        struct rsci_holder *holder = rsci_table_at(holders, i);
        holder->ns = (uint64_t)(rsci_share(holder->ns, total_ns) * (double)wait_ns);
    }
}

void rsci_find_holders(struct rsci_chunks *chunks, uint32_t node, int64_t from, int64_t until,
                       uint64_t wait_ns, struct rsci_table *holders)
{
    /* A span is logged at its end, so the one that freed a worker for the waiter is in these. */
    struct rsci_chunk_search search = {.node = node, .from = from, .until = until};
    for (const struct rsci_open_chunk *chunk; (chunk = rsci_chunks_next(chunks, &search));)
        add_overlaps(chunks->run, chunk, search, holders);
    take_handlers_out_of_items(holders);
    fit_into(holders, wait_ns);
    rsci_table_rank(holders, offsetof(struct rsci_holder, ns));
}
