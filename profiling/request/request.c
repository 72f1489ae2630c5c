#include "profiling/request/request.h"

#include <inttypes.h>

#include "base/abi.h"
#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/window/plan.h"

#define SHORTEST_PERIOD_NS ((uint64_t)RSCI_MS)

enum {
    MOST_MEASUREMENTS = 256
};

static const char *const subject_names[] = {
    [RSC_SUBJECT_OPERATION] = "an operation",
    [RSC_SUBJECT_NODE] = "a node",
    [RSC_SUBJECT_BARRIER] = "a barrier",
    [RSC_SUBJECT_NODES] = "a set of nodes",
    [RSC_SUBJECT_JOB] = "the job",
};

static const char *const operation_names[] = {
    [RSC_OP_TYPE_TASK] = "a task",       [RSC_OP_TYPE_COPY] = "a copy",
    [RSC_OP_TYPE_FILL] = "a fill",       [RSC_OP_TYPE_ALLOCATION] = "an instance",
    [RSC_OP_TYPE_RELEASE] = "a release", [RSC_OP_TYPE_OTHER] = "another operation",
};

static const char *const measured_names[] = {
    [RSCI_OF_OPERATION] = "an operation",
    [RSCI_OF_TASK] = "a task",
    [RSCI_OF_TRANSFER] = "a copy or fill",
    [RSCI_OF_INSTANCE] = "an instance from its creation",
    [RSCI_OF_NODE] = "a node",
    [RSCI_OF_BARRIER] = "a barrier",
    [RSCI_OF_SET] = "a set of nodes",
};

static bool is_set(const struct rsc_request *request)
{
    return request->subject == RSC_SUBJECT_NODES || request->subject == RSC_SUBJECT_JOB;
}

static bool is_about_nodes(const struct rsc_request *request)
{
    return request->subject == RSC_SUBJECT_NODE || is_set(request);
}

/* The first field that is set although it does not concern the subject, or NULL. */
static const char *stray_field(const struct rsc_request *request)
{
    if (request->barrier && request->subject != RSC_SUBJECT_BARRIER)
        return "barrier";
    if (request->node && request->subject != RSC_SUBJECT_NODE)
        return "node";
    if ((request->nodes || request->node_count) && request->subject != RSC_SUBJECT_NODES)
        return "nodes";
    if (request->top && !is_set(request))
        return "top";
    if (request->flags & RSC_PER_NODE && !is_set(request))
        return "RSC_PER_NODE";
    if ((request->window || request->window_ns) && !is_about_nodes(request))
        return "a window";
    return request->timeout_ns && !is_about_nodes(request) ? "timeout_ns" : NULL;
}

static rsc_status check_subject(const rsc_profiler *profiler, const struct rsc_request *request,
                                bool attached)
{
    if (request->subject >= RSCI_COUNT_OF(subject_names))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%u is no subject", request->subject);
    const char *subject = subject_names[request->subject];
    if (attached != (request->subject == RSC_SUBJECT_OPERATION))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request about %s %s", subject,
                         attached ? "goes to rsc_ask()"
                                  : "is attached to its launch; is the subject set?");
    const char *stray = stray_field(request);
    if (stray)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request about %s sets %s, which is another subject's",
                         subject, stray);
    if (request->subject == RSC_SUBJECT_NODES &&
        (!request->nodes || request->node_count == 0 || request->node_count > RSC_MAX_NODES))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a set needs a list of 1 to %d nodes", RSC_MAX_NODES);
    for (uint32_t i = 0; i < request->node_count; i++)
        RSCI_TRY(rsci_node_check(profiler, request->nodes[i]));
    if (request->top > RSCI_MOST_TOP)
        return RSCI_FAIL(RSC_ERR_LIMIT, "a top of %u is over the limit of %d; try RSC_PER_NODE",
                         request->top, RSCI_MOST_TOP);
    return rsci_node_check(profiler, request->node);
}

rsci_measurement_set rsci_measurements_of_operation(uint64_t type)
{
    rsci_measurement_set of_any = rsci_measurements_of(RSCI_OF_OPERATION);
    switch (type) {
    case RSC_OP_TYPE_TASK:
        return of_any | rsci_measurements_of(RSCI_OF_TASK);
    case RSC_OP_TYPE_COPY:
    case RSC_OP_TYPE_FILL:
        return of_any | rsci_measurements_of(RSCI_OF_TRANSFER);
    case RSC_OP_TYPE_ALLOCATION:
        return of_any | rsci_measurements_of(RSCI_OF_INSTANCE);
    case RSC_OP_TYPE_RELEASE:
    case RSC_OP_TYPE_OTHER:
        return of_any;
    default:
        return 0;
    }
}

static rsc_status check_measurements(const struct rsc_request *request,
                                     enum rsc_op_type attached_to, rsci_measurement_set *wanted)
{
    if (!request->measurements || request->measurement_count == 0 ||
        request->measurement_count > MOST_MEASUREMENTS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request needs 1 to %d measurements",
                         MOST_MEASUREMENTS);
    *wanted = is_set(request) ? rsci_measurements_of(RSCI_OF_SET) : 0;
    rsci_measurement_set fitting = attached_to ? rsci_measurements_of_operation(attached_to)
                                   : is_about_nodes(request)
                                       ? rsci_measurements_of(RSCI_OF_NODE) | *wanted
                                       : rsci_measurements_of(RSCI_OF_BARRIER);
    for (uint32_t i = 0; i < request->measurement_count; i++) {
        enum rsci_slot slot = rsci_slot_of(request->measurements[i]);
        if (slot == RSCI_SLOTS)
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%u is no measurement", request->measurements[i]);
        if (!rsci_set_has(fitting, slot))
            return RSCI_FAIL(
                RSC_ERR_ARGUMENT, "%s measures %s, but the request's subject is %s",
                rsci_measurements[slot].name, measured_names[rsci_measurements[slot].of],
                attached_to ? operation_names[attached_to] : subject_names[request->subject]);
        *wanted |= rsci_set_with(slot);
    }
    if (*wanted == rsci_measurements_of(RSCI_OF_SET))
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "a request about a set needs a measurement of its nodes");
    return RSC_OK;
}

static rsc_status check_flags(const struct rsc_request *request, rsci_measurement_set wanted)
{
    if (request->flags & ~(RSC_PER_NODE | RSC_SKIP_IF_NORMAL | RSC_TELL_OPENING))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a request's flags %#x are unknown", request->flags);
    if (request->flags & RSC_TELL_OPENING &&
        (request->window == RSC_WINDOW_SO_FAR || request->batch_ns > 0))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "RSC_TELL_OPENING needs a window, and no batch_ns");
    if (request->flags & RSC_SKIP_IF_NORMAL && !(wanted & RSCI_ABNORMAL_MEASUREMENTS))
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "RSC_SKIP_IF_NORMAL needs an *_ABNORMAL measurement");
    return RSC_OK;
}

static rsc_status check_window(const struct rsc_request *request)
{
    bool has_length = request->window == RSC_WINDOW_NEXT || request->window == RSC_WINDOW_EVERY;
    if (request->window > RSC_WINDOW_EVERY)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%u is no window", request->window);
    if (has_length && request->window_ns == 0)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "the window is empty: it needs a window_ns");
    if (!has_length && request->window_ns > 0)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "only RSC_WINDOW_NEXT and _EVERY take a window_ns");
    if (request->window_ns > RSCI_LONGEST_WAIT_NS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a window of %" PRId64 " ns is backward, or over a year",
                         (int64_t)request->window_ns);
    if (request->timeout_ns > RSCI_LONGEST_WAIT_NS || request->batch_ns > RSCI_LONGEST_WAIT_NS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a timeout_ns or batch_ns is negative, or over a year");
    if (request->window == RSC_WINDOW_EVERY && request->window_ns < SHORTEST_PERIOD_NS)
        return RSCI_FAIL(RSC_ERR_LIMIT,
                         "a subscription every %" PRIu64 " ns is under the 1 ms limit",
                         request->window_ns);
    if (request->window == RSC_WINDOW_EVERY && request->batch_ns > 0)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a subscription takes no batch_ns; lengthen its window");
    return RSC_OK;
}

static rsc_status check_records(const struct rsc_request *request, rsci_measurement_set wanted)
{
    if (!is_about_nodes(request) || !(wanted & rsci_record_measurements())) {
        if (request->record_level || request->record_bytes)
            return RSCI_FAIL(RSC_ERR_ARGUMENT,
                             "record_level and record_bytes need *_RECORDS to be asked");
        return RSC_OK;
    }
    if (request->window == RSC_WINDOW_SO_FAR)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "records need a window that has yet to begin");
    if (request->record_level && request->record_level != RSC_LEVEL_SAMPLED &&
        request->record_level != RSC_LEVEL_TRACE)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "records need the level sampled or trace, not %u",
                         request->record_level);
    if (request->record_bytes > RSC_MAX_TABLE_BYTES)
        return RSCI_FAIL(RSC_ERR_LIMIT, "%u bytes of records are over the limit of %u",
                         request->record_bytes, RSC_MAX_TABLE_BYTES);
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
                               enum rsc_op_type attached_to, struct rsc_request *ours,
                               struct rsci_order *order)
{
    rsci_measurement_set wanted = 0;
    uint32_t node = 0;
    RSCI_TRY(rsci_abi_import("struct rsc_request", theirs, ours, sizeof *ours));
    RSCI_TRY(check_subject(profiler, ours, attached_to != 0));
    RSCI_TRY(check_measurements(ours, attached_to, &wanted));
    RSCI_TRY(check_flags(ours, wanted));
    RSCI_TRY(check_window(ours));
    RSCI_TRY(check_records(ours, wanted));
    RSCI_TRY(check_delivery(profiler, ours, &node));
    const _Atomic bool *refusing =
        attached_to ? &profiler->ledger.refusing_attached : &profiler->ledger.refusing;
    if (atomic_load_explicit(refusing, memory_order_relaxed))
        return RSC_ERR_SHUTDOWN;
    *order = (struct rsci_order){
        .wanted = wanted,
        .destination = {ours->processor, ours->task, ours->priority},
        .batch_ns = ours->batch_ns,
        .payload_bytes = (uint32_t)ours->payload.size,
        .node = (uint16_t)node,
        .flags = (uint16_t)ours->flags,
    };
    return RSC_OK;
}
