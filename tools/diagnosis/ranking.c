#include "tools/diagnosis/ranking.h"

#include <stdlib.h>

void rsci_ranking_add(struct rsci_ranking *ranking, double value)
{
    *(double *)rsci_array_add(&ranking->values, sizeof value) = value;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

void rsci_ranking_sort(struct rsci_ranking *ranking)
{
    if (ranking->values.size > 0)
        qsort(ranking->values.data, RSCI_BUFFER_COUNT(&ranking->values, double), sizeof(double),
              ascending);
}

struct rsci_ranking rsci_ranking_of(const struct rsci_run *run,
                                    const struct rsci_activity_report *activity,
                                    size_t array_offset, uint64_t slots, bool needs_processors)
{
    struct rsci_ranking ranking = {0};
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_activity *row = rsci_activity_of(activity, node);
        const double *amounts = row ? (const void *)((const char *)row + array_offset) : NULL;
        if (!needs_processors || (row && row->processors > 0))
            rsci_ranking_add(&ranking, amounts ? rsci_slots_sum(amounts, slots) : 0);
    }
    rsci_ranking_sort(&ranking);
    return ranking;
}

void rsci_ranking_fini(struct rsci_ranking *ranking)
{
    rsci_buffer_fini(&ranking->values);
}

/* The value at this place, once one that equals `own` has been taken out. */
static double other_at(const double *values, size_t place, double own)
{
    return values[place] < own ? values[place] : values[place + 1];
}

double rsci_median_of_others(const struct rsci_ranking *ranking, double own)
{
    const double *values = RSCI_BUFFER_ITEMS(&ranking->values, double);
    size_t count = RSCI_BUFFER_COUNT(&ranking->values, double);
    if (count < 2)
        return -1;
    return (other_at(values, (count - 2) / 2, own) + other_at(values, (count - 1) / 2, own)) / 2;
}

const char *rsci_longer_kind(const struct rsci_run_report *report, uint32_t node,
                             uint64_t kind_class)
{
    const struct rsci_table *kinds =
        kind_class == RSC_KIND_OPERATION ? &report->workers.tasks : &report->workers.steps;
    const char *longer = NULL;
    double most_ns = 0;
    for (size_t i = 0; i < kinds->count; i++) {
        const struct rsci_kind_cost *all = rsci_table_at(kinds, i);
        double own_ns =
            (double)rsci_activity_kind(&report->activity, node, kind_class, all->name).busy_ns;
        double excess_ns = own_ns - ((double)all->busy_ns - own_ns) / (report->run->nodes_read - 1);
        if (all->kind_class == kind_class && excess_ns > most_ns) {
            longer = all->name;
            most_ns = excess_ns;
        }
    }
    return longer;
}
