/* The profile of one operation: its requests, and the facts gathered so far. */
#ifndef PROFILING_REQUEST_OPERATION_H
#define PROFILING_REQUEST_OPERATION_H

#include <rscope/host.h>

#include "profiling/request/response.h"

/* What travels with the operation: this, then each order with its payload, padded to 8 bytes. */
struct rsci_op_parcel {
    int64_t created; /* job time, or absent */
    rsc_event creator;
    uint64_t orders;
};

struct rsc_op_profile {
    rsc_profiler *profiler;
    bool traced;
    rsci_measurement_set wanted; /* by any of the orders */
    uint64_t answered;           /* a bit for each order */
    struct rsci_buffer response; /* has room for any one of them */
    size_t room_bytes;

    rsc_kind kind;
    rsc_event finish;
    rsc_event precondition;
    rsc_processor processor;
    struct rsc_op_status status;
    uint64_t ready; /* local times; 0 until they happen */
    uint64_t started;
    uint64_t ended;
    uint64_t completed;
    uint64_t latest;
    struct rsc_op_wait wait;  /* the current one */
    struct rsci_buffer waits; /* like it, in local time until the completion */
    uint64_t waits_omitted;

    size_t parcel_bytes;
    struct rsci_op_parcel parcel; /* last: the orders follow */
};

/* Steps from one order to the next. The first is at &profile->parcel + 1. */
static inline const struct rsci_order *rsci_order_after(const struct rsci_order *order)
{
    return (const void *)((const char *)(order + 1) + (order->payload_bytes + 7) / 8 * 8);
}

#endif
