/* A window that its own thread opens and reads, where no monitor is to be waited for. It takes the
 * difference of running totals only, and cuts no peak. */
#include <stdlib.h>

#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/window/reading.h"

#define READABLE                                                                            \
    (RSCI_SET_OF(WORKER_TIME) | RSCI_SET_OF(WORKER_KINDS) | RSCI_SET_OF(TRAFFIC) |          \
     RSCI_SET_OF(CONGESTION) | RSCI_SET_OF(CONGESTION_KINDS) | RSCI_SET_OF(MESSAGE_KINDS) | \
     RSCI_SET_OF(PEERS))

struct rsc_stopwatch {
    rsc_profiler *profiler;
    uint64_t start; /* local time */
    uint64_t first_episode;
    struct rsci_tally before;
    struct rsci_buffer response;
};

static uint64_t read_totals(rsc_profiler *profiler, rsci_measurement_set wanted,
                            uint64_t first_episode, struct rsci_tally *tally)
{
    struct rsci_reading reading = {.profiler = profiler,
                                   .node = profiler->host.node,
                                   .tally = tally,
                                   .discounts_polls = true,
                                   .first_episode = first_episode};
    rsci_tally_init(tally, wanted);
    if (!tally->tables)
        return 0;
    rsci_read_threads(&reading);
    rsci_read_network(&reading);
    RSCI_EACH_SLOT (slot, wanted)
        rsci_rows_fold(rsci_tally_rows(tally, slot));
    return reading.next_episode;
}

static void change_demands(const rsc_stopwatch *stopwatch, bool demands)
{
    RSCI_EACH_SLOT (slot, stopwatch->before.wanted) {
        const struct rsci_layout *layout = &rsci_layouts[slot];
        rsci_levels_demand_anywhere(stopwatch->profiler, layout->domain,
                                    demands ? RSC_LEVEL_OFF : layout->needs,
                                    demands ? layout->needs : RSC_LEVEL_OFF);
    }
}

rsc_status rsc_stopwatch_start(rsc_profiler *profiler, const uint32_t *measurements, uint32_t count,
                               rsc_stopwatch **stopwatch)
{
    RSCI_REQUIRE(profiler != NULL && measurements != NULL && count > 0 && stopwatch != NULL);
    rsci_measurement_set wanted = 0;
    for (uint32_t i = 0; i < count; i++) {
        enum rsci_slot slot = rsci_slot_of(measurements[i]);
        if (slot == RSCI_SLOTS || !rsci_set_has(READABLE, slot))
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "a stopwatch cannot measure %u", measurements[i]);
        wanted |= rsci_set_with(slot);
    }
    rsc_stopwatch *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->profiler = profiler;
    made->start = rsci_now(profiler);
    /* Read first: a domain that is off stands still, so the stopwatch gets all that follows. */
    made->first_episode = read_totals(profiler, wanted, UINT64_MAX, &made->before);
    change_demands(made, true);
    if (made->before.failure != RSC_OK) {
        rsc_stopwatch_destroy(made);
        return RSC_ERR_NO_MEMORY;
    }
    *stopwatch = made;
    return RSC_OK;
}

rsc_status rsc_stopwatch_read(rsc_stopwatch *stopwatch, struct rsc_bytes *response)
{
    RSCI_REQUIRE(stopwatch != NULL && response != NULL);
    rsc_profiler *profiler = stopwatch->profiler;
    struct rsci_tally tally;
    read_totals(profiler, stopwatch->before.wanted, stopwatch->first_episode, &tally);
    int64_t length_ns = (int64_t)rsci_excess(rsci_now(profiler), stopwatch->start);
    int64_t from_ns = rsci_job_time(profiler, stopwatch->start);
    tally.header = (struct rsci_response_header){
        .level = RSC_LEVEL_SUMMARY,
        .node = profiler->host.node,
        .nodes = 1,
        .from = rsci_time_of(from_ns),
        .until = rsci_time_of(from_ns + length_ns),
        .measured = rsci_time_of(length_ns),
    };
    tally.measured = tally.tables ? rsci_measurable(profiler, tally.wanted) : 0;
    RSCI_EACH_SLOT (slot, tally.measured)
        rsci_rows_subtract(rsci_tally_rows(&tally, slot),
                           rsci_tally_rows(&stopwatch->before, slot));
    rsci_tally_rank(&tally);
    rsci_tally_write(&tally, RSC_ERR_NOT_MEASURED, &stopwatch->response);
    rsci_tally_fini(&tally);
    rsci_response_add_payload(&stopwatch->response, RSC_NO_BYTES);
    if (stopwatch->response.failed)
        return RSC_ERR_NO_MEMORY;
    *response = rsci_buffer_bytes(&stopwatch->response);
    return RSC_OK;
}

void rsc_stopwatch_destroy(rsc_stopwatch *stopwatch)
{
    if (!stopwatch)
        return;
    change_demands(stopwatch, false);
    rsci_tally_fini(&stopwatch->before);
    rsci_buffer_fini(&stopwatch->response);
    free(stopwatch);
}
