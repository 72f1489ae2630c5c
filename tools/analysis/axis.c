#include "tools/analysis/axis.h"

/* A neighbour belongs to the peak if it reaches this much of it. */
#define NEAR_THE_PEAK 0.75
/* A slot that was measured for less than this much of the fullest is too thin to be the peak. */
#define THIN_SLOT 0.25

struct rsci_axis rsci_axis_of(const struct rsci_run *run)
{
    int64_t bin_ns = 1;
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (log)
            bin_ns = RSCI_MAX(bin_ns, (int64_t)log->interval_ns);
    }
    /* Job time starts with node 0, and the others may be up a moment earlier. */
    return rsci_axis_over(RSCI_MAX(run->start, 0) / bin_ns * bin_ns, run->end, bin_ns);
}

struct rsci_axis rsci_axis_over(int64_t start, int64_t end, int64_t bin_ns)
{
    end = RSCI_MAX(end, start + 1);
    int64_t bins = (end - start - 1) / bin_ns + 1;
    int64_t slot_ns = ((bins - 1) / RSCI_AXIS_SLOTS + 1) * bin_ns;
    return (struct rsci_axis){start, end, slot_ns, (size_t)((end - start - 1) / slot_ns + 1)};
}

int64_t rsci_axis_edge(const struct rsci_axis *axis, size_t slot)
{
    return slot < axis->slots ? axis->start + (int64_t)slot * axis->slot_ns : axis->end;
}

double rsci_axis_width(const struct rsci_axis *axis, size_t slot)
{
    return (double)(rsci_axis_edge(axis, slot + 1) - rsci_axis_edge(axis, slot));
}

double rsci_slots_sum(const double amounts[RSCI_AXIS_SLOTS], uint64_t slots)
{
    double sum = 0;
    for (size_t slot = 0; slot < RSCI_AXIS_SLOTS; slot++)
        sum += slots >> slot & 1 ? amounts[slot] : 0;
    return sum;
}

uint64_t rsci_axis_slots(const struct rsci_axis *axis, int64_t from, int64_t until)
{
    uint64_t slots = 0;
    for (size_t slot = 0; slot < axis->slots; slot++) {
        if (from < rsci_axis_edge(axis, slot + 1) && until > rsci_axis_edge(axis, slot))
            slots |= (uint64_t)1 << slot;
    }
    return slots;
}

struct rsci_extent rsci_extent_of_both(struct rsci_extent one, struct rsci_extent other)
{
    return (struct rsci_extent){RSCI_MIN(one.start, other.start), RSCI_MAX(one.end, other.end)};
}

struct rsci_extent rsci_slots_extent(const struct rsci_axis *axis, uint64_t slots)
{
    struct rsci_extent extent = {axis->end, axis->end};
    for (size_t slot = 0; slot < axis->slots; slot++) {
        if (slots >> slot & 1)
            extent = (struct rsci_extent){RSCI_MIN(extent.start, rsci_axis_edge(axis, slot)),
                                          rsci_axis_edge(axis, slot + 1)};
    }
    return extent;
}

void rsci_axis_spread(const struct rsci_axis *axis, int64_t from, int64_t until, double amount,
                      double *slots)
{
    until = RSCI_MAX(RSCI_MIN(until, axis->end), axis->start + 1);
    from = RSCI_MAX(RSCI_MIN(from, until - 1), axis->start);
    for (size_t slot = (size_t)((from - axis->start) / axis->slot_ns);
         rsci_axis_edge(axis, slot) < until; slot++) {
        int64_t overlap = RSCI_MIN(until, rsci_axis_edge(axis, slot + 1)) -
                          RSCI_MAX(from, rsci_axis_edge(axis, slot));
        slots[slot] += amount * ((double)overlap / (double)(until - from));
    }
}

void rsci_curve_over_job_time(struct rsci_curve *curve, const struct rsci_axis *axis)
{
    for (size_t slot = 0; slot < axis->slots; slot++)
        curve->ns[slot] = rsci_axis_width(axis, slot);
}

double rsci_curve_rate(const struct rsci_curve *curve, size_t slot)
{
    return curve->ns[slot] > 0 && curve->amount[slot] > 0 ? curve->amount[slot] / curve->ns[slot]
                                                          : 0;
}

static size_t highest_slot(const struct rsci_curve *curve, const struct rsci_axis *axis)
{
    size_t fullest = 0;
    for (size_t slot = 0; slot < axis->slots; slot++) {
        if (curve->ns[slot] > curve->ns[fullest])
            fullest = slot;
    }
    size_t highest = fullest;
    for (size_t slot = 0; slot < axis->slots; slot++) {
        if (curve->ns[slot] >= THIN_SLOT * curve->ns[fullest] &&
            rsci_curve_rate(curve, slot) > rsci_curve_rate(curve, highest))
            highest = slot;
    }
    return highest;
}

double rsci_curve_highest(const struct rsci_curve *curve, const struct rsci_axis *axis)
{
    return rsci_curve_rate(curve, highest_slot(curve, axis));
}

struct rsci_stretch rsci_curve_peak(const struct rsci_curve *curve, const struct rsci_axis *axis)
{
    size_t first = highest_slot(curve, axis);
    double highest = rsci_curve_rate(curve, first);
    if (highest == 0)
        return (struct rsci_stretch){0};

    while (first > 0 && rsci_curve_rate(curve, first - 1) >= NEAR_THE_PEAK * highest)
        first--;
    double amount = 0;
    double ns = 0;
    size_t end = first;
    for (; end < axis->slots && rsci_curve_rate(curve, end) >= NEAR_THE_PEAK * highest; end++) {
        amount += curve->amount[end];
        ns += curve->ns[end];
    }
    return (struct rsci_stretch){rsci_axis_edge(axis, first), rsci_axis_edge(axis, end),
                                 amount / ns};
}

bool rsci_stretch_is_whole(struct rsci_stretch stretch, const struct rsci_axis *axis)
{
    return stretch.rate > 0 && stretch.start == axis->start && stretch.end == axis->end;
}

void rsci_curve_add(struct rsci_curve *total, const struct rsci_curve *part)
{
    for (size_t slot = 0; slot < RSCI_AXIS_SLOTS; slot++) {
        total->amount[slot] += part->amount[slot];
        total->ns[slot] += part->ns[slot];
    }
}
