/* An event that stands for several. */
#include <stdlib.h>

#include "runtime/operation/task.h"
#include "runtime/state.h"

struct input {
    struct rsci_waiter waiter;
    struct merger *merger;
    rsc_event event;
};

struct merger {
    rsc_event event;
    rsc_event caller;
    uint64_t called;
    _Atomic uint32_t waiting; /* each input releases its work to the last, which frees the merger */
    _Atomic bool decided;     /* by a poisoned or abandoned input */
    struct input inputs[];
};

static void trigger(rsc_rt *rt, const struct input *last, enum rsci_outcome outcome)
{
    const struct merger *merger = last->merger;
    rsc_probe_event(rt->profiler, rsci_doing.recorder, merger->event,
                    RSC_EVENT_MERGER | (outcome == RSCI_POISONED ? RSC_EVENT_POISONED : 0),
                    last->event, merger->caller, merger->called);
    rsci_event_trigger(rt, merger->event, outcome);
}

static void on_input(rsc_rt *rt, struct rsci_waiter *waiter)
{
    const struct input *input = RSCI_CONTAINER(waiter, struct input, waiter);
    struct merger *merger = input->merger;
    if (waiter->outcome != RSCI_TRIGGERED &&
        !atomic_exchange_explicit(&merger->decided, true, memory_order_relaxed) &&
        waiter->outcome == RSCI_POISONED)
        trigger(rt, input, RSCI_POISONED);
    if (atomic_fetch_sub_explicit(&merger->waiting, 1, memory_order_acq_rel) > 1)
        return;
    if (!atomic_load_explicit(&merger->decided, memory_order_relaxed))
        trigger(rt, input, RSCI_TRIGGERED);
    free(merger);
}

static void list_input(const struct rsci_waiter *waiter, rsc_event awaited, rsc_census *census)
{
    const struct merger *merger = RSCI_CONTAINER(waiter, struct input, waiter)->merger;
    if (!atomic_load_explicit(&merger->decided, memory_order_relaxed))
        rsc_census_add(
            census, &RSC_ENTRY(.type = RSC_ENTRY_MERGE, .awaits = awaited, .gives = merger->event));
}

static const struct rsci_waiter_type input_type = {on_input, list_input};

rsc_status rsc_rt_merge(rsc_rt *rt, const rsc_event *events, uint32_t count, rsc_event *merged)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(merged != NULL && (count == 0 || events != NULL));
    for (uint32_t i = 0; i < count; i++)
        RSCI_TRY(rsci_event_check(rt, events[i]));
    if (count <= 1) {
        *merged = count ? events[0] : RSC_NO_EVENT;
        return RSC_OK;
    }
    rsc_event event;
    struct merger *merger = malloc(sizeof *merger + count * sizeof *merger->inputs);
    rsc_status status = merger ? rsci_event_create(rt, &event) : RSC_ERR_NO_MEMORY;
    if (status != RSC_OK) {
        free(merger);
        return status;
    }
    merger->event = event;
    merger->caller = rsci_current_task();
    merger->called = rsc_probe_call(rt->profiler, RSC_DOMAIN_OPS);
    atomic_init(&merger->waiting, count);
    atomic_init(&merger->decided, false);
    for (uint32_t i = 0; i < count; i++) {
        merger->inputs[i] =
            (struct input){.waiter.type = &input_type, .merger = merger, .event = events[i]};
        rsci_event_then(rt, events[i], &merger->inputs[i].waiter);
    }
    *merged = event;
    return RSC_OK;
}
