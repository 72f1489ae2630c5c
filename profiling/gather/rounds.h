/* A request about nodes, on the node that asked. See Note [Rounds]. */
#ifndef PROFILING_GATHER_ROUNDS_H
#define PROFILING_GATHER_ROUNDS_H

#include "profiling/gather/query.h"
#include "profiling/request/question.h"

/* At the call. The request has been checked. */
RSC_CHECKED rsc_status rsci_rounds_create(const rsc_profiler *profiler,
                                          const struct rsc_request *request,
                                          struct rsci_question *question);
/* Accepts NULL. */
void rsci_rounds_destroy(struct rsci_rounds *rounds);
/* In the calling thread, once the request is sure to start. */
void rsci_rounds_accept(rsc_profiler *profiler, struct rsci_rounds *rounds);

/* The rest is for the monitor. Each of these may answer the question, and so destroy its rounds. */
void rsci_rounds_start(rsc_profiler *profiler, struct rsci_rounds *rounds);
void rsci_rounds_end(rsc_profiler *profiler, struct rsci_rounds *rounds);
void rsci_rounds_settle(rsc_profiler *profiler, struct rsci_rounds *rounds);
void rsci_rounds_take_part(rsc_profiler *profiler, const struct rsci_part *part);

/* The subscriber has read the last response. */
void rsci_rounds_consumed(rsc_profiler *profiler, struct rsci_rounds *rounds);

#endif
