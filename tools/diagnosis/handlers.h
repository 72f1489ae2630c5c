/* A node whose handlers could not keep up: because each was slow, or because so many came. */
#ifndef TOOLS_DIAGNOSIS_HANDLERS_H
#define TOOLS_DIAGNOSIS_HANDLERS_H

#include "tools/diagnosis/findings.h"

/* One sender's messages are handled one at a time, so this much of a worker is a busy receiver. */
#define RSCI_BUSY_RECEIVER 0.5

/* Gives its evidence, and its cause if the logs tell, to a finding that names the node and the
 * handler. `occupation` is the node's during the trouble, and may be unknown. */
void rsci_blame_handlers(const struct rsci_diagnosis *diagnosis, uint64_t slots,
                         const struct rsci_occupation *occupation, struct rsci_finding *finding);

#endif
