/* Standing levels that are set from outside, for good or for a while. The monitor only. */
#ifndef PROFILING_LIVE_STEERING_H
#define PROFILING_LIVE_STEERING_H

#include "profiling/live/protocol.h"
#include "profiling/monitor/monitor.h"

struct rsci_spell {
    struct rsci_timer end; /* set while a level holds only for a while */
    enum rsc_domain domain;
    enum rsc_level during;
    enum rsc_level afterwards;
    int64_t issued; /* of the last directive about this domain */
};

/* `issued` is a job time, by which a directive that comes again, or too late, is told and ignored.
 */
void rsci_steer(rsc_profiler *profiler, const struct rsci_directive *directive, int64_t issued);

#endif
