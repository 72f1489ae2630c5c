/* Checking a caller's request. */
#ifndef PROFILING_REQUEST_REQUEST_H
#define PROFILING_REQUEST_REQUEST_H

#include <rscope/host.h>

#include "base/macros.h"
#include "profiling/request/measurement.h"

#define RSCI_DEFAULT_TIMEOUT_NS ((uint64_t)(10 * RSCI_SECOND))
#define RSCI_LONGEST_WAIT_NS ((uint64_t)365 * 24 * 3600 * RSCI_SECOND)

#define RSCI_ABNORMAL_MEASUREMENTS \
    (RSCI_SET_OF(OP_STATUS_ABNORMAL) | RSCI_SET_OF(INST_STATUS_ABNORMAL))

struct rsci_destination {
    rsc_processor processor;
    uint32_t task;
    int32_t priority;
};

/* What is wanted, and where the response goes. It holds no pointer, so it can travel. */
struct rsci_order {
    rsci_measurement_set wanted;
    struct rsci_destination destination;
    uint64_t batch_ns;
    uint32_t payload_bytes;
    uint16_t node; /* the processor's, as far as the host has said */
    uint16_t flags;
};

/* What may be asked of an operation of this type. Empty for a number that is no type. */
rsci_measurement_set rsci_measurements_of_operation(uint64_t type);

/* `attached_to` is the type of the operation, or 0 for a request to rsc_ask(). */
RSC_CHECKED rsc_status rsci_request_import(rsc_profiler *profiler, const struct rsc_request *theirs,
                                           enum rsc_op_type attached_to, struct rsc_request *ours,
                                           struct rsci_order *order);

#endif
