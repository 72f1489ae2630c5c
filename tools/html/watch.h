/* Keeping the page's file up with a running job. */
#ifndef TOOLS_HTML_WATCH_H
#define TOOLS_HTML_WATCH_H

#include "tools/load/run.h"
#include "tools/view/json_values.h"

struct rsci_watch_plan {
    const char *logs;
    const char *wanted_run; /* as for rsci_run_init(); the run found first is followed throughout */
    const char *page;
    json_t *(*data_of)(struct rsci_run *run, const void *context);
    const void *context;
};

/* Returns once the job has ended or its logs have stopped growing, and on SIGINT or SIGTERM. The
 * last page says which. */
RSC_CHECKED rsc_status rsci_watch(const struct rsci_watch_plan *plan);

/* How long to rest after a reading that took `work_ns`. */
int64_t rsci_watch_rest_ns(int64_t work_ns);

#endif
