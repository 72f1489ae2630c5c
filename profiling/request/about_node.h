/* Requests about a node: that node measures the window and sends back a response without payload.
 */
#ifndef PROFILING_REQUEST_ABOUT_NODE_H
#define PROFILING_REQUEST_ABOUT_NODE_H

#include "profiling/monitor/control.h"
#include "profiling/request/question.h"

bool rsci_node_ask(rsc_profiler *profiler, const struct rsci_question *question);
void rsci_node_on_query(rsc_profiler *profiler, struct rsci_control_message *message);
void rsci_node_on_answer(rsc_profiler *profiler, struct rsci_control_message *message);

/* Ends every window now, as unfinished. */
void rsci_windows_settle(rsc_profiler *profiler);

#endif
