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

/* No bytes stand for a response that found no memory. */
static rsc_status deliver(rsc_profiler *profiler, const struct rsci_order *order,
                          struct rsc_bytes response)
{
    const struct rsc_host *host = &profiler->host;
    if (!response.data)
        return RSC_ERR_NO_MEMORY;
    RSCI_TRY(rsci_ledger_check_host(profiler));
    return host->deliver(host->context, order->processor, order->task, order->priority, response);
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
    if (bytes.data && order->node != profiler->host.node &&
        rsci_control_send(profiler, order->node, RSCI_CONTROL_RESPONSE, RSC_BYTES(*order), bytes))
        profiler->ledger.receipts_due++;
    else
        close_question(profiler, deliver(profiler, order, bytes));
}

void rsci_ledger_on_response(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_order order = {0};
    struct rsc_response_info info;
    rsci_cursor_read(&message->body, &order, sizeof order);
    struct rsc_bytes response = rsci_cursor_take(&message->body, message->body.left);
    rsc_status delivery = rsc_response_info(response, &info, sizeof info);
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
}

uint64_t rsc_profiler_owed(const rsc_profiler *profiler)
{
    return atomic_load_explicit(&profiler->ledger.owed, memory_order_acquire);
}
