/* The events that no operation ends: mergers and user events. */
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"

uint64_t rsc_probe_call(const rsc_profiler *profiler, enum rsc_domain domain)
{
    return rsci_domain_keeps_items(&profiler->domains[domain]) ? rsci_now(profiler) : 0;
}

void rsc_probe_event(rsc_profiler *profiler, rsc_recorder *recorder, rsc_event event,
                     uint32_t flags, rsc_event cause, rsc_event caller, uint64_t called)
{
    if (RSCI_LIKELY(!called))
        return;
    uint64_t now = rsci_now(profiler);
    struct rsci_trigger_record record = {
        .time = (int64_t)RSCI_MAX(now, called),
        .weight = 1,
        .event = event,
        .is_merger = (flags & RSC_EVENT_MERGER) != 0,
        .cause = cause,
        .caller = caller,
        .called = (int64_t)called,
        .poisoned = (flags & RSC_EVENT_POISONED) != 0,
    };
    bool is_ours = recorder && recorder->profiler == profiler;
    rsci_detail_put(profiler, is_ours ? recorder : NULL, RSC_DOMAIN_OPS, RSCI_RECORD_TRIGGER,
                    &record);
}
