#include "profiling/request/request.h"

#include <inttypes.h>

#include "base/abi.h"
#include "base/status.h"
#include "profiling/profiler.h"

#define LONGEST_WAIT_NS ((uint64_t)365 * 24 * 3600 * RSCI_SECOND)

enum {
    MOST_MEASUREMENTS = 256
};

static const char *const subject_names[] = {
    [RSC_SUBJECT_OPERATION] = "an operation",
    [RSC_SUBJECT_NODE] = "a node",
    [RSC_SUBJECT_BARRIER] = "a barrier",
};

static rsc_status check_measurements(const struct rsc_request *request,
                                     rsci_measurement_set *wanted)
{
    if (!request->measurements || request->measurement_count == 0 ||
        request->measurement_count > MOST_MEASUREMENTS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request needs 1 to %d measurements",
                         MOST_MEASUREMENTS);
    for (uint32_t i = 0; i < request->measurement_count; i++) {
        enum rsci_slot slot = rsci_slot_of(request->measurements[i]);
        if (slot == RSCI_SLOTS)
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%u is no measurement", request->measurements[i]);
        const struct rsci_measurement *measurement = &rsci_measurements[slot];
        if (measurement->subject != request->subject)
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s measures %s, but the request's subject is %s",
                             measurement->name, subject_names[measurement->subject],
                             subject_names[request->subject]);
        *wanted |= (rsci_measurement_set)1 << slot;
    }
    return RSC_OK;
}

static rsc_status check_subject(const rsc_profiler *profiler, const struct rsc_request *request,
                                bool attached)
{
    if (request->subject >= RSCI_COUNT_OF(subject_names))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%u is no subject", request->subject);
    if (attached != (request->subject == RSC_SUBJECT_OPERATION))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request about %s %s", subject_names[request->subject],
                         attached ? "goes to rsc_ask()"
                                  : "is attached to its launch; is the subject set?");
    bool node_fields =
        request->node || request->window || request->window_ns || request->timeout_ns;
    if ((node_fields && request->subject != RSC_SUBJECT_NODE) ||
        (request->barrier && request->subject != RSC_SUBJECT_BARRIER))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request about %s sets a field of another subject",
                         subject_names[request->subject]);
    if (request->node >= profiler->host.nodes)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "there is no node %u; the last is %u", request->node,
                         profiler->host.nodes - 1);
    return RSC_OK;
}

static rsc_status check_window(const struct rsc_request *request)
{
    if (request->window > RSC_WINDOW_NEXT)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%" PRIu64 " is no window", request->window);
    if ((request->window == RSC_WINDOW_NEXT) != (request->window_ns > 0))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "RSC_WINDOW_NEXT, and only it, needs a window_ns");
    if (request->window_ns > LONGEST_WAIT_NS || request->timeout_ns > LONGEST_WAIT_NS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a window or timeout is negative, or over a year");
    return RSC_OK;
}

static rsc_status check_delivery(const rsc_profiler *profiler, const struct rsc_request *request,
                                 uint32_t *node)
{
    const struct rsc_host *host = &profiler->host;
    if (request->payload.size > RSC_MAX_PAYLOAD_BYTES)
        return RSCI_FAIL(RSC_ERR_LIMIT, "a payload of %zu bytes is over the limit of %d",
                         request->payload.size, RSC_MAX_PAYLOAD_BYTES);
    if (request->payload.size > 0 && !request->payload.data)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a payload of %zu bytes is NULL", request->payload.size);
    RSCI_TRY(rsci_ledger_check_host(profiler));
    *node = host->node;
    return host->locate_destination
               ? host->locate_destination(host->context, request->processor, request->task, node)
               : RSC_OK;
}

rsc_status rsci_request_import(rsc_profiler *profiler, const struct rsc_request *theirs,
                               bool attached, struct rsc_request *ours, struct rsci_order *order)
{
    rsci_measurement_set wanted = 0;
    uint32_t node = 0;
    RSCI_TRY(rsci_abi_import("struct rsc_request", theirs, ours, sizeof *ours));
    RSCI_TRY(check_subject(profiler, ours, attached));
    RSCI_TRY(check_measurements(ours, &wanted));
    RSCI_TRY(check_window(ours));
    RSCI_TRY(check_delivery(profiler, ours, &node));
    const _Atomic bool *refusing =
        attached ? &profiler->ledger.refusing_attached : &profiler->ledger.refusing;
    if (atomic_load_explicit(refusing, memory_order_relaxed))
        return RSC_ERR_SHUTDOWN;
    *order = (struct rsci_order){
        wanted, ours->processor, ours->task, ours->priority, node, (uint32_t)ours->payload.size};
    return RSC_OK;
}
