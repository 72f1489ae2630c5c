#include "profiling/live/courier.h"

#include <stdlib.h>
#include <string.h>

#include "base/tree.h"
#include "profiling/live/errand.h"
#include "profiling/live/replies.h"
#include "profiling/profiler.h"

struct relay {
    struct rsci_list in_live;
    uint64_t number;
    uint32_t parent;
    struct rsci_replies_header upward;
    size_t nodes_missing;
    struct rsci_timer hold;
    struct rsci_replies replies;
};

void rsci_courier_scatter(rsc_profiler *profiler, const struct rsci_call *call,
                          const uint32_t *nodes, size_t count, size_t slices)
{
    for (size_t left = RSCI_MIN(slices, count); left > 0; left--) {
        size_t taken = count / left;
        rsci_control_send(profiler, nodes[0], RSCI_CONTROL_CANVASS, RSC_BYTES(*call),
                          (struct rsc_bytes){nodes, taken * sizeof *nodes});
        nodes += taken;
        count -= taken;
    }
}

static void send_replies(rsc_profiler *profiler, uint32_t node, struct rsci_replies_header header,
                         const struct rsci_buffer *replies)
{
    if (replies->size > 0 && !replies->failed)
        rsci_control_send(profiler, node, RSCI_CONTROL_REPLIES, RSC_BYTES(header),
                          rsci_buffer_bytes(replies));
}

static void free_relay(struct relay *relay)
{
    rsci_list_remove(&relay->in_live);
    rsci_timer_cancel(&relay->hold);
    rsci_replies_fini(&relay->replies);
    free(relay);
}

static void pass_up(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct relay *relay = RSCI_CONTAINER(timer, struct relay, hold);
    struct rsci_buffer replies = {0};
    rsci_replies_write(&relay->replies, true, &replies);
    send_replies(profiler, relay->parent, relay->upward, &replies);
    rsci_buffer_fini(&replies);
    free_relay(relay);
}

/* Returns its number. If there is no memory for it, its replies all count as late. */
static uint64_t start_relay(rsc_profiler *profiler, const struct rsci_call *call, uint32_t parent,
                            size_t nodes)
{
    uint64_t number = ++profiler->live.relays_started;
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return number;
    *relay = (struct relay){.number = number,
                            .parent = parent,
                            .upward = {call->canvass, call->relay},
                            .nodes_missing = nodes,
                            .replies = rsci_replies_for(&call->directive)};
    rsci_list_append(&profiler->live.relays, &relay->in_live);
    rsci_timer_set(profiler, &relay->hold, rsci_now(profiler) + call->hold_ns, pass_up);
    return number;
}

static void take_call(rsc_profiler *profiler, uint32_t parent, struct rsci_call call,
                      const uint32_t *nodes, size_t count)
{
    if (count > 1) {
        call.relay = start_relay(profiler, &call, parent, count);
        call.hold_ns -= call.hold_ns / 4; /* so that each level gives up before the one above */
        rsci_courier_scatter(profiler, &call, nodes + 1, count - 1, RSCI_TREE_FANOUT);
        parent = profiler->host.node;
    }
    struct rsci_buffer reply = {0};
    rsci_errand_run(profiler, &call.directive, call.issued, &reply);
    send_replies(profiler, parent, (struct rsci_replies_header){call.canvass, call.relay}, &reply);
    rsci_buffer_fini(&reply);
}

static bool is_sound(const rsc_profiler *profiler, const struct rsci_call *call,
                     const uint32_t *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] >= profiler->host.nodes || (nodes[i] == profiler->host.node) != (i == 0))
            return false;
    }
    return count > 0 && call->canvass.asker < profiler->host.nodes &&
           rsci_directive_is_sound(&call->directive) &&
           call->hold_ns <= rsci_directive_patience_ns(&call->directive);
}

void rsci_courier_on_call(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_call call;
    if (!rsci_cursor_read(&message->body, &call, sizeof call))
        return;
    struct rsci_buffer aligned = {0};
    rsci_buffer_append(&aligned, message->body.data, message->body.left);
    const uint32_t *nodes = RSCI_BUFFER_ITEMS(&aligned, uint32_t);
    size_t count = RSCI_BUFFER_COUNT(&aligned, uint32_t);
    if (is_sound(profiler, &call, nodes, count))
        take_call(profiler, message->source, call, nodes, count);
    rsci_buffer_fini(&aligned);
}

static struct relay *find_relay(rsc_profiler *profiler, const struct rsci_replies_header *header)
{
    RSCI_LIST_EACH (relay, &profiler->live.relays, struct relay, in_live) {
        if (relay->number == header->relay)
            return relay;
    }
    return NULL;
}

static void take_replies(rsc_profiler *profiler, struct relay *relay, struct rsci_cursor *body)
{
    for (struct rsci_reply reply; rsci_reply_read(body, profiler->host.nodes, &reply);) {
        rsci_replies_add(&relay->replies, &reply);
        relay->nodes_missing = rsci_excess(relay->nodes_missing, 1);
    }
    if (relay->nodes_missing == 0)
        pass_up(profiler, &relay->hold);
}

void rsci_courier_on_replies(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_replies_header header;
    struct rsci_cursor *body = &message->body;
    if (!rsci_cursor_read(body, &header, sizeof header) ||
        header.canvass.asker >= profiler->host.nodes)
        return;
    struct relay *relay = find_relay(profiler, &header);
    if (relay) {
        take_replies(profiler, relay, body);
    } else if (header.canvass.asker == profiler->host.node) {
        rsci_canvass_take_replies(profiler, header.canvass.number, body);
    } else {
        header.relay = 0;
        rsci_control_send(profiler, (uint32_t)header.canvass.asker, RSCI_CONTROL_REPLIES,
                          RSC_BYTES(header), (struct rsc_bytes){body->data, body->left});
    }
}

void rsci_courier_drop_relays(struct rsci_list *relays)
{
    RSCI_LIST_EACH (relay, relays, struct relay, in_live)
        free_relay(relay);
}
