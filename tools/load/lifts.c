#include "tools/load/lifts.h"

#include <string.h>

#include "tools/load/by_time.h"
#include "tools/load/figures.h"

/* All lifts round alike, so one that is above another stays so. */
static int64_t slowed(int64_t time)
{
    return time - (time >> RSCI_LIFT_FADE_BITS);
}

int64_t rsci_lift_apply(struct rsci_lift lift, int64_t time)
{
    if (time < lift.from)
        return time;
    return RSCI_MAX(time, rsci_bounded_time(lift.to + slowed(time) - slowed(lift.from)));
}

void rsci_lifts_fini(struct rsci_lifts *lifts)
{
    rsci_buffer_fini(&lifts->items);
}

static size_t lifts_until(const struct rsci_lifts *lifts, int64_t time)
{
    return rsci_count_until(lifts->items.data, sizeof(struct rsci_lift),
                            RSCI_BUFFER_COUNT(&lifts->items, struct rsci_lift), time);
}

bool rsci_lifts_add(struct rsci_lifts *lifts, struct rsci_lift lift,
                    struct rsci_allowance *allowance)
{
    if (rsci_lifts_apply(lifts, lift.from) >= lift.to ||
        !rsci_allowance_take(allowance, sizeof lift))
        return false;
    size_t count = RSCI_BUFFER_COUNT(&lifts->items, struct rsci_lift);
    size_t first = lifts_until(lifts, lift.from - 1);
    rsci_array_add(&lifts->items, sizeof lift);
    /* It takes the place of those that it overtakes. */
    struct rsci_lift *items = RSCI_BUFFER_ITEMS(&lifts->items, struct rsci_lift);
    size_t end = first;
    while (end < count && items[end].to <= rsci_lift_apply(lift, items[end].from))
        end++;
    if (end != first + 1)
        memmove(&items[first + 1], &items[end], (count - end) * sizeof lift);
    items[first] = lift;
    lifts->items.size -= (end - first) * sizeof lift;
    allowance->bytes -= (end - first) * sizeof lift;
    return true;
}

int64_t rsci_lifts_apply(const struct rsci_lifts *lifts, int64_t time)
{
    size_t count = lifts_until(lifts, time);
    return count ? rsci_lift_apply(RSCI_BUFFER_ITEMS(&lifts->items, struct rsci_lift)[count - 1],
                                   time)
                 : time;
}
