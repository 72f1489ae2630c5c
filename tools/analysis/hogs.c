#include "tools/analysis/hogs.h"

#include <math.h>

struct item {
    const char *name;
    double busy_ns[RSCI_AXIS_SLOTS]; /* without its handlers, which count towards congestion */
    double wait_ns[RSCI_AXIS_SLOTS];
    uint64_t longest_ns;
    uint64_t longest_wait_ns;
};

void rsci_note_item_time(void *items, const struct rsci_totals *totals,
                         const struct rsci_record *before, const struct rsci_record *now)
{
    if (now->type != RSCI_RECORD_KIND_TIME)
        return;
    const struct rsci_kind_time_record *record = &now->kind_time;
    struct rsci_logged_kind kind = rsci_run_kind(totals->run, totals->log->node, record->kind);
    bool is_handler = kind.kind_class == RSC_KIND_MESSAGE;
    if (!is_handler && kind.kind_class != RSC_KIND_WORK)
        return;
    struct item *item =
        rsci_table_row(items, RSCI_KEY(is_handler ? kind.inside : record->kind), sizeof *item);
    if (!item)
        return;
    int64_t from = rsci_change_start(totals, before, now);
    double busy_ns = RSCI_GROWTH(before, now, kind_time.busy_ns);
    rsci_axis_spread(totals->axis, from, now->time, is_handler ? -busy_ns : busy_ns, item->busy_ns);
    if (is_handler)
        return;
    rsci_axis_spread(totals->axis, from, now->time, RSCI_GROWTH(before, now, kind_time.wait_ns),
                     item->wait_ns);
    item->name = kind.name;
    item->longest_ns = record->longest_ns;
    item->longest_wait_ns = record->longest_wait_ns;
}

static uint64_t slots_held(const struct item *item, const struct rsci_axis *axis,
                           double least_workers)
{
    uint64_t held = 0;
    for (size_t slot = 0; item->name && slot < axis->slots; slot++) {
        if (item->busy_ns[slot] >= least_workers * rsci_axis_width(axis, slot))
            held |= (uint64_t)1 << slot;
    }
    return held;
}

static void find_victim(const struct rsci_table *items, const struct item *culprit,
                        struct rsci_hog *hog)
{
    for (size_t i = 0; i < items->count; i++) {
        const struct item *item = rsci_table_at(items, i);
        double wait_ns = rsci_slots_sum(item->wait_ns, hog->slots);
        if (item != culprit && wait_ns > hog->victim_wait_ns) {
            hog->victim = item->name;
            hog->victim_wait_ns = wait_ns;
            hog->victim_longest_wait_ns = item->longest_wait_ns;
        }
    }
}

struct rsci_hog rsci_worst_hog(const struct rsci_table *items, const struct rsci_axis *axis,
                               uint64_t workers, double least_share)
{
    double all_waits_ns[RSCI_AXIS_SLOTS] = {0};
    for (size_t i = 0; i < items->count; i++) {
        for (size_t slot = 0; slot < axis->slots; slot++)
            all_waits_ns[slot] += ((const struct item *)rsci_table_at(items, i))->wait_ns[slot];
    }
    struct rsci_hog hog = {0};
    const struct item *culprit = NULL;
    for (size_t i = 0; workers > 0 && i < items->count; i++) {
        const struct item *item = rsci_table_at(items, i);
        uint64_t held = slots_held(item, axis, least_share * (double)workers);
        /* Waits overlap, so together they last no longer than the item held the workers. */
        double cost_ns =
            fmin(rsci_slots_sum(item->busy_ns, held) / (double)workers,
                 rsci_slots_sum(all_waits_ns, held) - rsci_slots_sum(item->wait_ns, held));
        if (cost_ns <= hog.cost_ns)
            continue;
        culprit = item;
        hog = (struct rsci_hog){item->name, cost_ns, held,
                                rsci_slots_sum(item->busy_ns, RSCI_ALL_SLOTS),
                                .longest_ns = item->longest_ns};
    }
    find_victim(items, culprit, &hog);
    return hog;
}
