/* An episode says only that messages were held up. What the workers at one end of them were doing
 * meanwhile says whether that end is why. */
#ifndef TOOLS_DIAGNOSIS_ENDS_H
#define TOOLS_DIAGNOSIS_ENDS_H

#include "tools/diagnosis/findings.h"
#include "tools/diagnosis/occupation.h"

enum rsci_end_state {
    RSCI_END_UNJUDGED,
    RSCI_END_UNKNOWN, /* its log does not tell */
    RSCI_END_IDLE,
    RSCI_END_AT_FAULT,
};

struct rsci_end {
    enum rsci_end_state state;
    struct rsci_finding finding; /* what to say of it, should it be blamed */
};

/* These two read the node's log. The spans have been joined. */
struct rsci_end rsci_judge_target(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                  const struct rsci_congested_target *target,
                                  const struct rsci_spans *spans);
struct rsci_end rsci_judge_source(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                  uint32_t node, const struct rsci_spans *spans);

#endif
