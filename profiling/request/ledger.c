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

void rsci_ledger_respond(rsc_profiler *profiler, const struct rsci_order *order,
                         struct rsci_buffer *response, const void *payload)
{
    const struct rsc_host *host = &profiler->host;
    rsci_response_add_payload(response, (struct rsc_bytes){payload, order->payload_bytes});
    rsc_status status = response->failed
                            ? RSC_ERR_NO_MEMORY
                            : host->deliver(host->context, order->processor, order->task,
                                            order->priority, rsci_buffer_bytes(response));
    if (status == RSC_OK)
        rsci_counter_add_shared(&profiler->ledger.responses, 1);
    else
        rsci_warn("a response for task %u was lost: %s", order->task, rsc_status_text(status));
    atomic_fetch_sub_explicit(&profiler->ledger.owed, 1, memory_order_release);
}

void rsc_profiler_refuse(rsc_profiler *profiler)
{
    atomic_store_explicit(&profiler->ledger.refusing, true, memory_order_relaxed);
}

uint64_t rsc_profiler_owed(const rsc_profiler *profiler)
{
    return atomic_load_explicit(&profiler->ledger.owed, memory_order_acquire);
}
