/* A finding, in sentences. */
#ifndef TOOLS_VIEW_FINDING_WORDS_H
#define TOOLS_VIEW_FINDING_WORDS_H

#include "tools/diagnosis/findings.h"
#include "tools/view/page.h"

/* What happened and how long it lasted, in one sentence; and then the evidence, in up to three
 * more. */
void rsci_add_finding(struct rsci_page *page, const struct rsci_diagnosis *diagnosis,
                      const struct rsci_finding *finding);
void rsci_add_evidence(struct rsci_page *page, const struct rsci_finding *finding);

#endif
