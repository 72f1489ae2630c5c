#include "profiling/monitor/clock_estimate.h"

#include "base/macros.h"

#define WANDER_PER_NS (1e-6 / RSCI_SECOND)
#define LONGEST_AGE_NS (1000000 * RSCI_SECOND) /* keeps its square's effect within range */

enum {
    ROUNDING_NS = 2 /* each of the two clocks drops its fraction */
};

struct rsci_clock_bounds rsci_clock_bounds_at(struct rsci_clock_bounds bounds, int64_t local)
{
    if (local <= bounds.offset.at)
        return bounds;
    double age_ns = (double)RSCI_MIN(local - bounds.offset.at, LONGEST_AGE_NS);
    double wander = WANDER_PER_NS * age_ns;
    bounds.offset.at = local;
    bounds.offset.low += (int64_t)((bounds.least_drift - wander / 2) * age_ns) - ROUNDING_NS;
    bounds.offset.high += (int64_t)((bounds.most_drift + wander / 2) * age_ns) + ROUNDING_NS;
    bounds.least_drift = RSCI_MAX(bounds.least_drift - wander, -RSCI_MOST_DRIFT);
    bounds.most_drift = RSCI_MIN(bounds.most_drift + wander, RSCI_MOST_DRIFT);
    return bounds;
}

/* The two offsets bound the mean drift between them, from which the present one has wandered. */
static void narrow_drift(struct rsci_clock_bounds *bounds, struct rsci_offset_bounds earlier)
{
    if (earlier.at == 0 || earlier.at >= bounds->offset.at)
        return;
    double age_ns = (double)(bounds->offset.at - earlier.at);
    double slack = WANDER_PER_NS * age_ns / 2 + 2 * ROUNDING_NS / age_ns;
    double least = (double)(bounds->offset.low - earlier.high) / age_ns - slack;
    double most = (double)(bounds->offset.high - earlier.low) / age_ns + slack;
    bounds->least_drift = RSCI_MAX(bounds->least_drift, least);
    bounds->most_drift = RSCI_MIN(bounds->most_drift, most);
}

static bool tighten(struct rsci_clock_estimate *estimate, struct rsci_offset_bounds fresh)
{
    struct rsci_clock_bounds *bounds = &estimate->bounds;
    *bounds = rsci_clock_bounds_at(*bounds, fresh.at);
    bounds->offset.low = RSCI_MAX(bounds->offset.low, fresh.low);
    bounds->offset.high = RSCI_MIN(bounds->offset.high, fresh.high);
    for (unsigned i = 0; i < RSCI_ROUNDS_KEPT; i++)
        narrow_drift(bounds, estimate->kept[i]);
    return bounds->offset.low <= bounds->offset.high && bounds->least_drift <= bounds->most_drift;
}

bool rsci_clock_estimate_add(struct rsci_clock_estimate *estimate, struct rsci_offset_bounds fresh)
{
    bool is_first = estimate->bounds.offset.at == 0;
    if (!is_first && tighten(estimate, fresh))
        return true;
    *estimate = (struct rsci_clock_estimate){.bounds = {fresh, -RSCI_MOST_DRIFT, RSCI_MOST_DRIFT}};
    return is_first;
}

void rsci_clock_estimate_end_round(struct rsci_clock_estimate *estimate)
{
    estimate->kept[estimate->rounds++ % RSCI_ROUNDS_KEPT] = estimate->bounds.offset;
}
