/* The runtime's own active messages. Their names are the ones that profiles show. */
#ifndef RUNTIME_MESSAGES_H
#define RUNTIME_MESSAGES_H

#include <rscope/runtime.h>

#include "network/network.h"

#define RSCI_MESSAGES(X) /* NAME, name, arguments, handler */                                \
    X(SPAWN, "spawn", rsci_op_request, rsci_op_on_request)                                   \
    X(ALLOCATE, "allocate", rsci_op_request, rsci_op_on_request)                             \
    X(RELEASE, "release", rsci_op_request, rsci_op_on_request)                               \
    X(COPY, "copy_request", rsci_op_request, rsci_op_on_request)                             \
    X(FILL, "fill_request", rsci_op_request, rsci_op_on_request)                             \
    X(OP_DONE, "operation_done", rsci_event_news, rsci_op_on_done)                           \
    X(RESPONSE, "profiling_response", rsci_response_address, rsci_profiler_host_on_response) \
    X(RESPONSE_BACKLOG, "response_backlog", rsci_event_news, rsci_response_backlog_on_news)  \
    X(CANCEL, "cancel", rsci_event_news, rsci_op_on_cancel)                                  \
    X(COPY_DATA, "copy_data", rsci_copy_piece, rsci_copy_on_data)                            \
    X(COPY_WRITTEN, "copy_written", rsci_copy_receipt, rsci_copy_on_written)                 \
    X(EVENT_SUBSCRIBE, "event_subscribe", rsci_event_news, rsci_event_on_subscribe)          \
    X(EVENT_UPDATE, "event_update", rsci_event_news, rsci_event_on_update)                   \
    X(EVENT_TRIGGER, "event_trigger", rsci_event_news, rsci_user_event_on_trigger)           \
    X(BARRIER_ARRIVE, "barrier_arrive", rsci_adjustment, rsci_barrier_on_adjust)             \
    X(BARRIER_SUBSCRIBE, "barrier_subscribe", rsci_event_news, rsci_barrier_on_subscribe)    \
    X(BARRIER_TRIGGER, "barrier_trigger", rsci_barrier_notice, rsci_barrier_on_notice)       \
    X(BARRIER_DESTROY, "barrier_destroy", rsci_event_news, rsci_barrier_on_destroy)          \
    X(BARRIER_ENDED, "barrier_ended", rsci_event_news, rsci_barrier_on_ended)

#define RSCI_AS_MESSAGE(NAME, name, arguments, handler) RSCI_MESSAGE_##NAME,
enum rsci_rt_message {
    RSCI_MESSAGES(RSCI_AS_MESSAGE)
};

/* Comes before any other registration, so that the numbers above are the network's. */
RSC_CHECKED rsc_status rsci_messages_register(rsc_rt *rt);

/* For what the job cannot do without: if there is no memory, it ends. */
void rsci_tell(rsc_rt *rt, struct rsci_send send);
/* The same, for a message whose arguments are a struct rsci_event_news. */
void rsci_tell_news(rsc_rt *rt, uint32_t node, enum rsci_rt_message kind, rsc_event event,
                    uint64_t outcome);

#endif
