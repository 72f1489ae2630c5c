/* The links of the chains of causes. */
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"

/* A moment's number is its local time, so that a chunk's header says whether it may be in there.
 * Each is later than all that the node has had: no two are equal, and none precedes its cause even
 * if the clock goes back. The word publishes nothing but itself. */
static uint64_t next_moment(rsc_profiler *profiler)
{
    rsci_counter *latest = &profiler->detail.latest_moment;
    uint64_t now = rsci_now(profiler);
    uint64_t before = rsci_counter_get(latest);
    while (!atomic_compare_exchange_weak_explicit(latest, &before, RSCI_MAX(now, before + 1),
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
    return RSCI_MAX(now, before + 1);
}

static __attribute__((noinline)) rsc_moment
keep_moment(rsc_profiler *profiler, rsc_recorder *recorder, const struct rsc_stretch *stretch)
{
    rsc_moment moment = next_moment(profiler);
    bool is_remote = stretch->stage == RSC_STAGE_WIRE;
    struct rsci_moment_record record = {
        .time = (int64_t)moment,
        .weight = 1,
        .id = moment,
        .stage = stretch->stage,
        .kind = stretch->kind,
        .subject = stretch->subject,
        .cause = stretch->since,
        .source = is_remote ? stretch->source : profiler->host.node,
        .earlier = stretch->earlier,
        .is_end = stretch->is_end,
        .unpolled_ns = stretch->unpolled_ns,
    };
    bool is_ours = recorder && recorder->profiler == profiler;
    rsci_detail_put(profiler, is_ours ? recorder : NULL, RSC_DOMAIN_OPS, RSCI_RECORD_MOMENT,
                    &record);
    return moment;
}

rsc_moment rsc_probe_moment(rsc_profiler *profiler, rsc_recorder *recorder,
                            const struct rsc_stretch *stretch)
{
    if (RSCI_LIKELY(rsci_standing_level(&profiler->levels, RSC_DOMAIN_OPS) != RSC_LEVEL_TRACE))
        return 0;
    return keep_moment(profiler, recorder, stretch);
}
