/* A node's own part in a request: its window, and what it last measured. See Note [Rounds]. */
#ifndef PROFILING_GATHER_MEMBER_H
#define PROFILING_GATHER_MEMBER_H

#include "profiling/gather/query.h"

/* Of the last parts that a node keeps in case they are asked for again. The newest always stays. */
#define RSCI_MOST_SPENT_BYTES (8 * RSCI_MIB)

/* Sends its part now, or when a timed window has run its length. */
void rsci_member_answer(rsc_profiler *profiler, const struct rsci_query *query,
                        uint64_t rounds_counted, struct rsci_return_address to);

/* For a window that a late query opened after its request had ended. */
void rsci_member_dismiss(rsc_profiler *profiler, uint32_t node, rsc_ticket ticket);
void rsci_member_on_dismissal(rsc_profiler *profiler, struct rsci_control_message *message);

void rsci_members_fini(rsc_profiler *profiler);

#endif
