/* Makes one finding of several that tell of the same trouble. The worst speaks for them all, and
 * takes on their nodes and their time. Pointers to findings do not outlast these calls. */
#ifndef TOOLS_DIAGNOSIS_FOLDING_H
#define TOOLS_DIAGNOSIS_FOLDING_H

#include "tools/diagnosis/findings.h"

/* Takes, for each node, the time of the slow links that it is an end of. Gives the one node that is
 * at an end of nearly all of them, or RSCI_NO_NODE. */
uint32_t rsci_common_end(const double *link_ns, uint32_t nodes);

/* All that have this cause become one about that node. */
void rsci_fold_onto_node(struct rsci_diagnosis *diagnosis, enum rsci_cause cause, uint32_t node);
/* A trouble that nearly all nodes have is the job's, and none of theirs. */
void rsci_fold_onto_job(struct rsci_diagnosis *diagnosis);

#endif
