/* Requests about a barrier generation: one round trip to the owner, which holds the query until the
 * generation has triggered. The asking node adds when it was notified. */
#ifndef PROFILING_REQUEST_ABOUT_BARRIER_H
#define PROFILING_REQUEST_ABOUT_BARRIER_H

#include "profiling/monitor/control.h"
#include "profiling/request/question.h"

bool rsci_barrier_ask(rsc_profiler *profiler, const struct rsci_question *question);
void rsci_barrier_on_query(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_barrier_on_answer(rsc_profiler *profiler, struct rsci_control_message *message);

/* Responds, and frees the question. */
void rsci_barrier_cancel(rsc_profiler *profiler, struct rsci_question *question);
void rsci_barrier_on_withdrawal(rsc_profiler *profiler, struct rsci_control_message *message);

/* Lets go of what waited for generations that have now been reached, or, at the `end`, of all. */
void rsci_barrier_queries_review(rsc_barrier_probe *probe, bool end);
void rsci_barrier_queries_settle(rsc_profiler *profiler);

#endif
