/* What a node's workers were doing during some spans, such as those in which it was congested. */
#ifndef TOOLS_DIAGNOSIS_OCCUPATION_H
#define TOOLS_DIAGNOSIS_OCCUPATION_H

#include "tools/analysis/report.h"

/* All zero has no span. */
struct rsci_spans {
    struct rsci_buffer spans;
    double length_ns; /* these three are set by joining */
    uint64_t slots;
    struct rsci_extent extent;
};

void rsci_spans_add(struct rsci_spans *spans, int64_t start, int64_t end);
/* Makes one of those that overlap. */
void rsci_spans_join(struct rsci_spans *spans, const struct rsci_axis *axis);
void rsci_spans_fini(struct rsci_spans *spans);

/* Why the logs do not tell what a node was doing. */
enum rsci_unseen {
    RSCI_UNSEEN_UNMEASURED, /* its log is missing, or has no bins of worker time */
    RSCI_UNSEEN_ENDED,      /* or stops too early */
    RSCI_UNSEEN_REMOVED,    /* by -prof:keep */
};

/* Each is a mean number of workers, but for `paused`, which is a share of the time. */
struct rsci_occupation {
    bool is_known;
    enum rsci_unseen unseen; /* if not */
    double workers;
    double in_handlers;
    double in_other_items;
    double descheduled;
    double paused;       /* the whole process stood still, its monitor too */
    const char *handler; /* that took most time; may be NULL */
    double handler_ns;   /* about how long one run of that took */
    const char *item;    /* likewise, of the other items */
};

/* Reads the node's log. The spans have been joined. */
struct rsci_occupation rsci_occupation_of(struct rsci_run *run,
                                          const struct rsci_run_report *report, uint32_t node,
                                          const struct rsci_spans *spans);

#endif
