/* The steps of a barrier's generation, on a host whose nodes cannot bring them together. */
#include "profiling/profiler.h"

void rsc_probe_sighting(rsc_profiler *profiler, const struct rsc_sighting *sighting)
{
    if (!rsci_domain_keeps_items(&profiler->domains[RSC_DOMAIN_BARRIER]))
        return;
    struct rsci_sighting_record record = {
        .time = (int64_t)rsci_now(profiler),
        .weight = 1,
        .barrier = sighting->barrier,
        .generation = sighting->generation,
        .step = sighting->step,
        .peer = sighting->peer,
        .count = sighting->count,
        .precondition = sighting->precondition,
        .operation = sighting->operation,
        .called = sighting->called ? (int64_t)sighting->called : RSCI_ABSENT,
    };
    rsci_detail_put(profiler, NULL, RSC_DOMAIN_BARRIER, RSCI_RECORD_SIGHTING, &record);
}
