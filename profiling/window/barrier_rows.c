/* The rows of a node's barriers. */
#include <string.h>

#include "profiling/profiler.h"
#include "profiling/window/reading.h"

#define OF_BARRIERS \
    (RSCI_SET_OF(BARRIERS) | RSCI_SET_OF(BARRIER_LATECOMERS) | RSCI_SET_OF(BARRIER_NOTICES))

static void add_name_locked(struct rsci_reading *reading, struct rsci_barrier_name *name)
{
    struct rsc_barrier_spread spread = {
        .node = reading->node,
        .generations = name->generations,
        .measured = name->spreads.count,
        .spread_ns = name->spreads.total_ns,
        .longest_spread_ns = rsci_peak_read(&name->spreads.longest_ns,
                                            rsci_reading_cuts(reading, RSCI_SLOT_BARRIERS)),
    };
    memcpy(spread.name, name->name, sizeof spread.name);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_BARRIERS, &spread);

    size_t cursor = 0;
    for (const struct rsci_lateness *late; (late = rsci_map_next(&name->lateness, &cursor));) {
        struct rsc_barrier_latecomer row = {.node = reading->node,
                                            .last_node = late->node,
                                            .times_last = late->times_last,
                                            .lead_ns = late->lead_ns};
        memcpy(row.name, name->name, sizeof row.name);
        rsci_tally_add_row(reading->tally, RSCI_SLOT_BARRIER_LATECOMERS, &row);
    }
}

void rsci_read_barriers(struct rsci_reading *reading)
{
    struct rsci_barrier_names *names = &reading->profiler->barrier_names;
    if (!rsci_reading_wants(reading, OF_BARRIERS))
        return;
    pthread_mutex_lock(&names->lock);
    RSCI_LIST_EACH (name, &names->names, struct rsci_barrier_name, in_names)
        add_name_locked(reading, name);
    struct rsc_barrier_notices notices = {
        .node = reading->node,
        .notices = names->notices.count,
        .delay_ns = names->notices.total_ns,
        .longest_delay_ns = rsci_peak_read(&names->notices.longest_ns,
                                           rsci_reading_cuts(reading, RSCI_SLOT_BARRIER_NOTICES)),
    };
    pthread_mutex_unlock(&names->lock);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_BARRIER_NOTICES, &notices);
}
