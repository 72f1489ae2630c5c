/* A request of rsc_ask(), on the node that made it, from the call until its final response. */
#ifndef PROFILING_REQUEST_QUESTION_H
#define PROFILING_REQUEST_QUESTION_H

#include "profiling/monitor/control.h"
#include "profiling/monitor/monitor.h"
#include "profiling/request/response.h"

#define RSCI_TICKET_COUNT_BITS 48 /* below the node that asked */

static inline uint32_t rsci_ticket_node(rsc_ticket ticket)
{
    return (uint32_t)(ticket >> RSCI_TICKET_COUNT_BITS);
}

struct rsci_question {
    rsc_ticket ticket;
    uint32_t node;              /* that it is about, or RSC_ALL_NODES for a set */
    struct rsci_rounds *rounds; /* NULL if it is about a barrier */

    rsc_event event;
    uint64_t barrier;
    uint32_t generation;
    struct rsci_timer deadline; /* a barrier may take any time, until the job is shutting down */

    struct rsci_mail mail;
    struct rsci_list in_profiler;
    struct rsci_order order;
    struct rsci_buffer response; /* reserved at the call */
    char payload[];
};

/* NULL if it has had its final response. */
struct rsci_question *rsci_question_find(rsc_profiler *profiler, rsc_ticket ticket);

/* Sends what its buffer holds, as a response that more will follow. */
void rsci_question_update(rsc_profiler *profiler, struct rsci_question *question);
/* Each of these responds and frees the question: with what its buffer holds, or with nothing. */
void rsci_question_respond(rsc_profiler *profiler, struct rsci_question *question);
void rsci_question_respond_absent(rsc_profiler *profiler, struct rsci_question *question,
                                  enum rsc_outcome outcome, rsc_status why);

void rsci_question_on_end(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_question_on_consumed(rsc_profiler *profiler, struct rsci_control_message *message);

void rsci_questions_settle(rsc_profiler *profiler);
void rsci_questions_fini(rsc_profiler *profiler);

#endif
