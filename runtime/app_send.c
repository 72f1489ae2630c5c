/* Sending the application's own messages. */
#include <stdlib.h>

#include "runtime/state.h"

struct room_event {
    struct rsci_room_waiter waiter;
    rsc_rt *rt;
    rsc_event event;
    rsc_kind kind; /* of the message that waits */
    rsc_moment since;
};

static void on_room(struct rsci_room_waiter *waiter)
{
    struct room_event *room = RSCI_CONTAINER(waiter, struct room_event, waiter);
    struct rsc_stretch before = rsci_doing.stretch;
    rsci_cause_enter(room->since, RSC_STAGE_SEND_QUEUE, room->kind, 0);
    rsci_event_trigger(room->rt, room->event, RSCI_TRIGGERED);
    rsci_doing.stretch = before;
    free(room);
}

static rsc_status wait_for_room(rsc_rt *rt, uint32_t node, uint32_t network_kind, const void *place)
{
    rsc_event event;
    struct room_event *room = malloc(sizeof *room);
    rsc_status status = room ? rsci_event_create_room(rt, node, &event) : RSC_ERR_NO_MEMORY;
    if (status != RSC_OK) {
        free(room);
        return status;
    }
    *room = (struct room_event){.waiter.wake = on_room,
                                .rt = rt,
                                .event = event,
                                .kind = rsci_network_profiled_as(rt->network, network_kind),
                                .since = rsci_cause_mark(rt->profiler)};
    if (rsci_network_has_room(rt->network, node, &room->waiter))
        on_room(&room->waiter);
    return rsci_event_wait(rt, event, place);
}

rsc_status rsc_rt_send(rsc_rt *rt, uint32_t node, uint32_t message, struct rsc_bytes payload)
{
    RSCI_REQUIRE_STARTED(rt);
    if (node >= rt->nodes)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "there is no node %u; the last is %u", node,
                         rt->nodes - 1);
    if (message == 0 || message > rt->registry.message_count)
        return rsci_bad_handle("registered message", message);
    RSCI_TRY(rsci_check_bytes("a message", payload));
    struct rsci_send send = {
        .node = node, .kind = rt->registry.messages[message - 1].network_kind, .payload = payload};
    if (!rsci_worker_recorder() && !rsci_network_has_room(rt->network, node, NULL))
        RSCI_TRY(wait_for_room(rt, node, send.kind, __builtin_return_address(0)));
    return rsci_network_send(rt->network, &send);
}
