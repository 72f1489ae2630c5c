/* A request of rsc_ask(), on the node that made it, from the call until its one response. */
#ifndef PROFILING_REQUEST_QUESTION_H
#define PROFILING_REQUEST_QUESTION_H

#include "profiling/monitor/monitor.h"
#include "profiling/request/response.h"

struct rsci_question {
    uint64_t number;
    enum rsc_subject subject;
    uint32_t node; /* that answers it */
    uint64_t window_ns;
    uint64_t timeout_ns;
    rsc_event event;
    uint64_t barrier;
    uint32_t generation;

    struct rsci_mail mail;
    struct rsci_timer deadline;
    struct rsci_order order;
    struct rsci_buffer response; /* reserved at the call */
    char payload[];
};

/* NULL if it has been answered, or never was a question of that subject to that node. */
struct rsci_question *rsci_question_find(rsc_profiler *profiler, uint64_t number,
                                         enum rsc_subject subject, uint32_t node);

/* Each of these responds and frees the question: with what its buffer holds, or with nothing. */
void rsci_question_respond(rsc_profiler *profiler, struct rsci_question *question);
void rsci_question_respond_absent(rsc_profiler *profiler, struct rsci_question *question,
                                  enum rsc_outcome outcome, rsc_status why);

/* The other nodes are settling too, so whatever stays open for long now is silent. */
void rsci_questions_settle(rsc_profiler *profiler);
void rsci_questions_fini(rsc_profiler *profiler);

#endif
