/* Causality overrules the clocks.
 *
 * Note [Lifts]
 * A receipt that a node's clock puts before the send is moved up to it. Moving that record alone
 * would put it after its own effects, so the node's whole clock is lifted, and stands still until
 * it has caught up: the order of a node's records never changes. What it sent meanwhile is then
 * later too, and may lift other nodes in turn.
 *
 * A gap of more than RSCI_LONGEST_LIFT_NS means a broken clock, as likely the sender's. Then only
 * the record is moved, so that one bad clock does not flatten the others. */
#ifndef TOOLS_LOAD_CAUSALITY_H
#define TOOLS_LOAD_CAUSALITY_H

#include "tools/load/run.h"

#define RSCI_LONGEST_LIFT_NS (10 * RSCI_MS)

/* Takes a record as it is in the log. Returns whether it comes before its cause. */
bool rsci_causality_note(struct rsci_run *run, struct rsci_node_log *log,
                         const struct rsci_record *record);
/* Once every record has been noted. Reads the logs again only if there were lifts. */
void rsci_causality_settle(struct rsci_run *run);
/* Takes a record whose times are all job times, and puts none of them before its cause. */
void rsci_causality_enforce(const struct rsci_run *run, struct rsci_record *record);

#endif
