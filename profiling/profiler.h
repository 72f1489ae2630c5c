/* One node's profiler: the parts, and the state that they share.
 *
 * Note [Who touches what]
 * Probes run on the host's threads and write counters that only they write. Everything else happens
 * in the monitor, which other threads reach by posting mail, so its lists need no lock. The few
 * locks that there are (mailbox, kinds, episodes, shared ring, log queue) are never nested. */
#ifndef PROFILING_PROFILER_H
#define PROFILING_PROFILER_H

#include <rscope/host.h>

#include "base/clock.h"
#include "base/map.h"
#include "profiling/monitor/clock_sync.h"
#include "profiling/monitor/monitor.h"
#include "profiling/record/detail.h"
#include "profiling/record/domain.h"
#include "profiling/record/episodes.h"
#include "profiling/record/kinds.h"
#include "profiling/request/ledger.h"

struct rsc_profiler {
    struct rsc_host host;
    struct rsci_clock clock;
    struct rsci_domain domains[RSCI_DOMAINS];
    struct rsci_clock_sync sync;
    struct rsci_kinds kinds;
    struct rsci_episodes episodes;
    struct rsci_detail detail;
    struct rsci_ledger ledger;
    struct rsci_monitor monitor;
    rsci_counter recorders_made;

    /* The monitor's own. */
    struct rsci_list recorders;
    struct rsci_list links;
    struct rsci_map barriers; /* by the host's id */
    struct rsci_list changed_barriers;
    struct rsci_map questions; /* this node's open requests, by number */
    uint64_t questions_put;
    struct rsci_list windows; /* requests about this node that are being measured */
    bool settled;
    struct rsci_journal *journal; /* NULL without -prof */
};

static inline uint64_t rsci_now(const rsc_profiler *profiler)
{
    return rsci_clock_now(&profiler->clock);
}

static inline int64_t rsci_job_time(const rsc_profiler *profiler, uint64_t local)
{
    return (int64_t)(local + rsci_counter_get(&profiler->sync.offset_ns));
}

#endif
