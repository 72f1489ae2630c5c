/* Looks at a job, by a sweep or else in its logs, until the verdict is sure or the time is up. */
#ifndef TOOLS_WHY_INQUIRY_H
#define TOOLS_WHY_INQUIRY_H

#include "tools/live/contact.h"
#include "tools/live/memory_log.h"
#include "tools/why/verdict.h"

/* The last look. It must not move. */
struct rsci_inquiry {
    struct rsci_contact contact;
    struct rsci_run run;
    struct rsci_verdict verdict;

    enum rsci_source source;
    struct rsci_memory_log chunks; /* of a sweep, or skimmed from the logs */
    bool has_chunks;
    bool has_run;
    bool has_verdict;
};

/* Fails as rsci_run_init() does. Call fini either way. */
RSC_CHECKED rsc_status rsci_inquiry_init(struct rsci_inquiry *inquiry, const char *path,
                                         const char *wanted, bool with_stacks);
void rsci_inquiry_fini(struct rsci_inquiry *inquiry);

#endif
