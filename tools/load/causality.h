/* Causality overrules the clocks.
 *
 * Note [Lifts]
 * A receipt that a node's clock puts before the send is moved up to it. Moving that record alone
 * would put it after its own effects, so the node's whole clock is lifted, and runs slow until it
 * has caught up: the order of a node's records never changes, and their lengths hardly. What it
 * stamped meanwhile is then later too, in whichever log that is, and may lift other nodes in turn.
 *
 * Such chains can be as long as the job is wide, so they are not followed by a pass over the logs
 * for each link. A pass takes the chunks of all nodes by time, and settles a batch of receipts in
 * memory.
 *
 * A gap of more than RSCI_LONGEST_LIFT_NS means a broken clock, as likely the sender's. Then only
 * the record is moved, so that one bad clock does not drag the others along. The same goes while
 * job time repeats itself after a jump back, since a lift there might lift its own cause. */
#ifndef TOOLS_LOAD_CAUSALITY_H
#define TOOLS_LOAD_CAUSALITY_H

#include "tools/load/run.h"

#define RSCI_LONGEST_LIFT_NS (10 * RSCI_MS)

/* Takes a record as it is in the log. Returns whether it comes before its cause. */
bool rsci_causality_note(struct rsci_run *run, struct rsci_node_log *log,
                         const struct rsci_record *record);
/* Once every record has been noted. Reads the logs again only if the clocks may have misled. */
void rsci_causality_settle(struct rsci_run *run);

#endif
