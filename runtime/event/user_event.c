#include "runtime/event/user_event.h"

#include <stdlib.h>

#include "runtime/messages.h"
#include "runtime/operation/task.h"
#include "runtime/state.h"

/* Of rsc_rt_trigger() or rsc_rt_poison(). */
struct call {
    rsc_event event;
    rsc_event after;
    rsc_event caller;
    uint64_t stamp;
};

struct deferred_trigger {
    struct rsci_waiter waiter;
    struct call call;
};

rsc_status rsc_rt_user_event_create(rsc_rt *rt, rsc_event *event)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_REQUIRE(event != NULL);
    struct rsci_event_origin origin = {__builtin_return_address(0), rsci_current_task(),
                                       rsci_current_task_kind()};
    return rsci_event_create_user(rt, origin, event);
}

/* Another node's event is claimed there, when the trigger arrives. */
static rsc_status claim(rsc_rt *rt, rsc_event event)
{
    if (!rsci_is_plain_event(event))
        return rsci_bad_handle("user event", event);
    RSCI_TRY(rsci_event_check(rt, event));
    return rsci_event_node(event) == rt->node ? rsci_event_claim(rt, event) : RSC_OK;
}

static void trigger(rsc_rt *rt, rsc_event event, enum rsci_outcome outcome)
{
    if (rsci_event_node(event) == rt->node)
        rsci_event_trigger(rt, event, outcome);
    else
        rsci_tell_news(rt, rsci_event_node(event), RSCI_MESSAGE_EVENT_TRIGGER, event, outcome);
}

static struct call call_now(rsc_rt *rt, rsc_event event, rsc_event after)
{
    return (struct call){event, after, rsci_current_task(),
                         rsc_probe_call(rt->profiler, RSC_DOMAIN_OPS)};
}

static void carry_out(rsc_rt *rt, struct call call, enum rsci_outcome outcome)
{
    rsc_probe_event(rt->profiler, rsci_doing.recorder, call.event,
                    outcome == RSCI_POISONED ? RSC_EVENT_POISONED : 0, call.after, call.caller,
                    call.stamp);
    trigger(rt, call.event, outcome);
}

static void trigger_deferred(rsc_rt *rt, struct rsci_waiter *waiter)
{
    struct deferred_trigger *deferred = RSCI_CONTAINER(waiter, struct deferred_trigger, waiter);
    if (waiter->outcome != RSCI_ABANDONED)
        carry_out(rt, deferred->call, waiter->outcome);
    free(deferred);
}

static void list_deferred(const struct rsci_waiter *waiter, rsc_event awaited, rsc_census *census)
{
    rsc_event event = RSCI_CONTAINER(waiter, struct deferred_trigger, waiter)->call.event;
    rsc_census_add(census,
                   &RSC_ENTRY(.type = RSC_ENTRY_TRIGGER, .awaits = awaited, .gives = event));
}

static const struct rsci_waiter_type deferred_type = {trigger_deferred, list_deferred};

rsc_status rsc_rt_trigger(rsc_rt *rt, rsc_event user_event, rsc_event after)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(rsci_event_check(rt, after));
    struct deferred_trigger *deferred = malloc(sizeof *deferred);
    rsc_status status = deferred ? claim(rt, user_event) : RSC_ERR_NO_MEMORY;
    if (status != RSC_OK) {
        free(deferred);
        return status;
    }
    *deferred = (struct deferred_trigger){.waiter.type = &deferred_type,
                                          .call = call_now(rt, user_event, after)};
    rsci_event_then(rt, after, &deferred->waiter);
    return RSC_OK;
}

rsc_status rsc_rt_poison(rsc_rt *rt, rsc_event user_event)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(claim(rt, user_event));
    carry_out(rt, call_now(rt, user_event, RSC_NO_EVENT), RSCI_POISONED);
    return RSC_OK;
}

void rsci_user_event_on_trigger(void *context, const struct rsci_message *message)
{
    const struct rsci_event_news *news = message->args;
    if (claim(context, news->event) == RSC_OK)
        trigger(context, news->event, (enum rsci_outcome)news->outcome);
}
