/* The account of requests and responses, and the one door through which responses leave. */
#ifndef PROFILING_REQUEST_LEDGER_H
#define PROFILING_REQUEST_LEDGER_H

#include <rscope/host.h>

#include "base/buffer.h"
#include "base/counter.h"
#include "profiling/monitor/monitor.h"
#include "profiling/request/request.h"

/* Any thread writes these. */
struct rsci_ledger {
    rsci_counter requests;
    rsci_counter responses;
    _Atomic uint64_t owed; /* falls only after the delivery, which it releases */
    rsci_counter open_questions;
    _Atomic bool refusing; /* relaxed: a request that slips past it is still answered */
    struct rsci_mail settlement;
};

/* Refuses a host that has no way to deliver. */
RSC_CHECKED rsc_status rsci_ledger_check_host(const rsc_profiler *profiler);
void rsci_ledger_accept(rsc_profiler *profiler, uint64_t requests);

/* Adds the payload to a response that has room for it, and delivers it. */
void rsci_ledger_respond(rsc_profiler *profiler, const struct rsci_order *order,
                         struct rsci_buffer *response, const void *payload);

#endif
