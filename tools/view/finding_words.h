/* A finding, in sentences. */
#ifndef TOOLS_VIEW_FINDING_WORDS_H
#define TOOLS_VIEW_FINDING_WORDS_H

#include "tools/diagnosis/findings.h"
#include "tools/view/page.h"
#include "tools/view/words.h"

/* What happened and how long it lasted, in one sentence; and then the evidence, in up to three
 * more. */
void rsci_add_finding(struct rsci_page *page, const struct rsci_diagnosis *diagnosis,
                      const struct rsci_finding *finding);
void rsci_add_evidence(struct rsci_page *page, const struct rsci_finding *finding);
/* The first without its share of the run, for a diagnosis of only the last seconds. */
void rsci_add_recent_finding(struct rsci_page *page, const struct rsci_diagnosis *diagnosis,
                             const struct rsci_finding *finding);

/* A job that hangs has no findings, which must not pass for health. Empty if it does not hang. */
struct rsci_words rsci_standstill_words(const struct rsci_standstill *standstill);

#endif
