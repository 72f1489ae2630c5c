#include "profiling/monitor/control.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "profiling/gather/member.h"
#include "profiling/gather/relay.h"
#include "profiling/live/courier.h"
#include "profiling/profiler.h"
#include "profiling/request/about_barrier.h"

#define MOST_MESSAGE_BYTES ((RSCI_SLOTS + 1) * (uint64_t)RSC_MAX_TABLE_BYTES)

struct letter {
    struct rsci_mail mail;
    struct rsci_control_message message;
    char bytes[];
};

static void (*const handlers[RSCI_CONTROL_TYPES_END])(rsc_profiler *profiler,
                                                      struct rsci_control_message *message) = {
    [RSCI_CONTROL_PING] = rsci_clock_sync_on_ping,
    [RSCI_CONTROL_PONG] = rsci_clock_sync_on_pong,
    [RSCI_CONTROL_NODE_QUERY] = rsci_relay_on_query,
    [RSCI_CONTROL_NODE_PART] = rsci_relay_on_part,
    [RSCI_CONTROL_NODE_DISMISSAL] = rsci_member_on_dismissal,
    [RSCI_CONTROL_BARRIER_QUERY] = rsci_barrier_on_query,
    [RSCI_CONTROL_BARRIER_ANSWER] = rsci_barrier_on_answer,
    [RSCI_CONTROL_BARRIER_WITHDRAWAL] = rsci_barrier_on_withdrawal,
    [RSCI_CONTROL_RESPONSE] = rsci_ledger_on_response,
    [RSCI_CONTROL_RECEIPT] = rsci_ledger_on_receipt,
    [RSCI_CONTROL_CONSUMED] = rsci_question_on_consumed,
    [RSCI_CONTROL_END] = rsci_question_on_end,
    [RSCI_CONTROL_LOAD_QUESTION] = rsci_snapshots_on_question,
    [RSCI_CONTROL_LOAD_ANSWER] = rsci_snapshots_on_answer,
    [RSCI_CONTROL_CANVASS] = rsci_courier_on_call,
    [RSCI_CONTROL_REPLIES] = rsci_courier_on_replies,
};

static void open_letter(rsc_profiler *profiler, struct rsci_mail *mail)
{
    struct letter *letter = RSCI_CONTAINER(mail, struct letter, mail);
    uint64_t type = rsci_cursor_varint(&letter->message.body);
    if (type < RSCI_CONTROL_TYPES_END && handlers[type])
        handlers[type](profiler, &letter->message);
    free(letter);
}

static bool post_letter(rsc_profiler *profiler, uint32_t source, struct rsc_bytes bytes)
{
    uint64_t received = rsci_now(profiler);
    struct letter *letter = malloc(sizeof *letter + bytes.size);
    if (!letter)
        return false;
    *letter = (struct letter){.message = {source, received, {letter->bytes, bytes.size, false}}};
    memcpy(letter->bytes, bytes.data, bytes.size);
    rsci_monitor_post(profiler, &letter->mail, open_letter);
    return true;
}

void rsc_profiler_receive(rsc_profiler *profiler, uint32_t source, struct rsc_bytes message)
{
    if (source < profiler->host.nodes && message.size > 0 && message.size <= MOST_MESSAGE_BYTES)
        post_letter(profiler, source, message);
}

bool rsci_control_send(rsc_profiler *profiler, uint32_t node, enum rsci_control_type type,
                       struct rsc_bytes head, struct rsc_bytes tail)
{
    const struct rsc_host *host = &profiler->host;
    struct rsci_buffer message = {0};
    rsci_buffer_append_varint(&message, type);
    rsci_buffer_append(&message, head.data, head.size);
    rsci_buffer_append(&message, tail.data, tail.size);
    bool sent = false;
    if (!message.failed && node == host->node)
        sent = post_letter(profiler, node, rsci_buffer_bytes(&message));
    else if (!message.failed && host->send)
        sent = host->send(host->context, node, rsci_buffer_bytes(&message)) == RSC_OK;
    rsci_buffer_fini(&message);
    return sent;
}

bool rsci_control_post(rsc_profiler *profiler, enum rsci_control_type type, uint64_t number)
{
    char message[RSCI_VARINT_MAX_BYTES + sizeof number];
    char *body = memcpy(rsci_varint_put(message, type), &number, sizeof number);
    return post_letter(profiler, profiler->host.node,
                       (struct rsc_bytes){message, (size_t)(body - message) + sizeof number});
}

rsc_status rsci_control_check(const rsc_profiler *profiler, uint32_t node)
{
    if (node != profiler->host.node && !profiler->host.send)
        return RSCI_FAIL(RSC_ERR_UNSUPPORTED, "this host has no control lane to ask node %u on",
                         node);
    return RSC_OK;
}
