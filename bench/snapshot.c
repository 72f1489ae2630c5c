/* The cost of reading another node's snapshot. Both nodes are profilers on this thread. */
#include <rscope/host.h>
#include <rscope/snapshot.h>

#include "base/clock.h"
#include "bench/bench.h"

enum {
    WATCHER,
    WATCHED,
    NODES
};

enum {
    READS = 4000000
};

static rsc_profiler *profilers[NODES];

/* `sender` points into `profilers`. */
static rsc_status hand_over(void *sender, uint32_t node, struct rsc_bytes message)
{
    if (!profilers[node])
        return RSC_ERR_NETWORK;
    rsc_profiler_receive(profilers[node], (uint32_t)((rsc_profiler **)sender - profilers), message);
    return RSC_OK;
}

static void poll_anyway(void *context)
{
    (void)context;
}

static void start_profilers(const char *profile)
{
    struct arguments arguments = arguments_with(profile);
    rsc_options *options;
    MUST(rsc_options_parse(&arguments.count, arguments.words, &options));
    for (uint32_t node = 0; node < NODES; node++) {
        struct rsc_host host = {.size = sizeof host,
                                .node = node,
                                .nodes = NODES,
                                .run_id = 1,
                                .context = &profilers[node],
                                .send = hand_over,
                                .wake = poll_anyway};
        MUST(rsc_profiler_create(&host, options, &profilers[node]));
    }
    rsc_options_destroy(options);
    for (uint32_t node = 0; node < NODES; node++)
        MUST(rsc_profiler_start(profilers[node]));
}

static double time_reads(void)
{
    struct rsc_snapshot snapshot;
    int64_t start = rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < READS; i++) {
        rsc_status status =
            rsc_snapshot_get(profilers[WATCHER], WATCHED, &snapshot, sizeof snapshot);
        if (status != RSC_OK)
            MUST(status);
    }
    return (double)(rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID) - start) / READS;
}

double measure_snapshot(const char *profile)
{
    start_profilers(profile);
    MUST(rsc_watch(profilers[WATCHER], WATCHED));
    /* Polling without a rest also keeps the core warm, as it is for F. */
    struct rsc_snapshot first;
    while (rsc_snapshot_get(profilers[WATCHER], WATCHED, &first, sizeof first) == RSC_ERR_NOT_YET) {
        for (uint32_t node = 0; node < NODES; node++)
            rsc_profiler_poll(profilers[node]);
    }
    double ns = time_reads();
    for (uint32_t node = 0; node < NODES; node++) {
        rsc_profiler_destroy(profilers[node]);
        profilers[node] = NULL;
    }
    return ns;
}
