/* Where -prof:sink sends what the probes see.
 *
 * The log and the text take the same records from the journal, on the monitor's thread. Ranges
 * have to be opened and closed by the thread that does the work, so the probes see to them. */
#ifndef PROFILING_SINK_SINKS_H
#define PROFILING_SINK_SINKS_H

#include <limits.h>

#include <rscope/common.h>

struct rsci_sink_choice {
    bool log;
    bool text;
    bool nvtx;
    char text_path[PATH_MAX]; /* empty for standard error */
};

/* Each is NULL unless it is in use. The log's writer is the journal's. */
struct rsci_sinks {
    struct rsci_narrator *narrator;
    struct rsci_ranges *ranges;
};

/* Opens those that the options choose. Close them even if this fails. */
RSC_CHECKED rsc_status rsci_sinks_open(rsc_profiler *profiler);
void rsci_sinks_close(struct rsci_sinks *sinks);

#endif
