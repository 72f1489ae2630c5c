#include "profiling/request/ledger.h"

#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/request/response.h"

rsc_status rsci_ledger_check_host(const rsc_profiler *profiler)
{
    if (!profiler->host.deliver)
        return RSCI_FAIL(RSC_ERR_UNSUPPORTED, "this host delivers no responses");
    return RSC_OK;
}

void rsci_ledger_accept(rsc_profiler *profiler, uint64_t requests)
{
    rsci_counter_add_shared(&profiler->ledger.requests, requests);
    rsci_counter_add_shared(&profiler->ledger.owed, requests);
}

void rsci_ledger_waive(rsc_profiler *profiler)
{
    rsci_counter_add_shared(&profiler->ledger.waived, 1);
    atomic_fetch_sub_explicit(&profiler->ledger.owed, 1, memory_order_release);
}

rsc_status rsci_ledger_hand_over(rsc_profiler *profiler, const struct rsci_destination *to,
                                 struct rsc_bytes responses)
{
    const struct rsc_host *host = &profiler->host;
    RSCI_TRY(rsci_ledger_check_host(profiler));
    return host->deliver(host->context, to->processor, to->task, to->priority, responses);
}

void rsc_profiler_consumed(rsc_profiler *profiler, struct rsc_bytes response)
{
    rsc_ticket ticket = rsci_response_subscription(response);
    if (ticket && !rsci_control_post(profiler, RSCI_CONTROL_CONSUMED, ticket))
        rsci_warn("out of memory: a subscription will get only its final response");
}

/* No bytes stand for a response that found no memory. */
static rsc_status deliver(rsc_profiler *profiler, const struct rsci_order *order,
                          struct rsc_bytes response)
{
    if (!response.data)
        return RSC_ERR_NO_MEMORY;
    if (order->batch_ns > 0 && rsci_batcher_add(profiler, order, response))
        return RSC_OK;
    return rsci_ledger_hand_over(profiler, &order->destination, response);
}

/* A subscription's response that is not its last. Nobody waits for one that was lost. */
static void deliver_update(rsc_profiler *profiler, const struct rsci_order *order,
                           struct rsc_bytes response)
{
    rsc_status delivery = deliver(profiler, order, response);
    if (delivery != RSC_OK)
        rsci_warn("a subscription's response was lost: %s", rsc_status_text(delivery));
    if (delivery != RSC_OK || !(profiler->host.flags & RSC_HOST_QUEUES_RESPONSES))
        rsc_profiler_consumed(profiler, response);
}

static void close_request(rsc_profiler *profiler, rsc_status delivery)
{
    if (delivery == RSC_OK)
        rsci_counter_add_shared(&profiler->ledger.responses, 1);
    else
        rsci_warn("a response was lost: %s", rsc_status_text(delivery));
    atomic_fetch_sub_explicit(&profiler->ledger.owed, 1, memory_order_release);
}

static struct rsc_bytes complete(const struct rsci_order *order, struct rsci_buffer *response,
                                 const void *payload)
{
    rsci_response_add_payload(response, (struct rsc_bytes){payload, order->payload_bytes});
    return response->failed ? RSC_NO_BYTES : rsci_buffer_bytes(response);
}

static void close_question(rsc_profiler *profiler, rsc_status delivery)
{
    rsci_counter_add_shared(&profiler->ledger.open_questions, (uint64_t)-1);
    close_request(profiler, delivery);
}

void rsci_ledger_respond(rsc_profiler *profiler, const struct rsci_order *order,
                         struct rsci_buffer *response, const void *payload)
{
    close_request(profiler, deliver(profiler, order, complete(order, response, payload)));
}

void rsci_ledger_answer(rsc_profiler *profiler, const struct rsci_order *order,
                        struct rsci_buffer *response, const void *payload)
{
    struct rsc_bytes bytes = complete(order, response, payload);
    bool went =
        bytes.data && order->node != profiler->host.node &&
        rsci_control_send(profiler, order->node, RSCI_CONTROL_RESPONSE, RSC_BYTES(*order), bytes);
    if (rsci_response_subscription(bytes)) {
        if (!went)
            deliver_update(profiler, order, bytes);
    } else if (went) {
        profiler->ledger.receipts_due++;
    } else {
        close_question(profiler, deliver(profiler, order, bytes));
    }
}

void rsci_ledger_on_response(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_order order = {0};
    struct rsc_response_info info;
    rsci_cursor_read(&message->body, &order, sizeof order);
    struct rsc_bytes response = rsci_cursor_take(&message->body, message->body.left);
    rsc_status delivery = rsc_response_info(response, &info, sizeof info);
    if (delivery == RSC_OK && !info.is_final) {
        deliver_update(profiler, &order, response);
        return;
    }
    if (delivery == RSC_OK)
        delivery = deliver(profiler, &order, response);
    rsci_control_send(profiler, message->source, RSCI_CONTROL_RECEIPT, RSC_BYTES(delivery),
                      RSC_NO_BYTES);
}

void rsci_ledger_on_receipt(rsc_profiler *profiler, struct rsci_control_message *message)
{
    rsc_status delivery;
    if (!rsci_cursor_read(&message->body, &delivery, sizeof delivery) ||
        profiler->ledger.receipts_due == 0)
        return;
    profiler->ledger.receipts_due--;
    close_question(profiler, delivery);
}

void rsc_profiler_refuse(rsc_profiler *profiler)
{
    atomic_store_explicit(&profiler->ledger.refusing, true, memory_order_relaxed);
    rsci_batcher_close(profiler);
}

uint64_t rsc_profiler_owed(const rsc_profiler *profiler)
{
    /* In this order, since a response is in a batch before it stops being owed. */
    uint64_t owed = atomic_load_explicit(&profiler->ledger.owed, memory_order_acquire);
    return owed + atomic_load_explicit(&profiler->batcher.undelivered, memory_order_acquire);
}
