/* Makes one finding of several that tell of the same trouble. The worst speaks for them all, and
 * takes on their nodes and their time. Pointers to findings do not outlast these calls. */
#ifndef TOOLS_DIAGNOSIS_FOLDING_H
#define TOOLS_DIAGNOSIS_FOLDING_H

#include "tools/diagnosis/findings.h"

/* All that have this cause become one about that node. */
void rsci_fold_onto_node(struct rsci_diagnosis *diagnosis, enum rsci_cause cause, uint32_t node);
/* A trouble that nearly all nodes have is the job's, and none of theirs. */
void rsci_fold_onto_job(struct rsci_diagnosis *diagnosis);

#endif
