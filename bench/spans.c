/* The cost of a clock read, and of a span to the thread that records it. */
#include <rscope/host.h>

#include "base/clock.h"
#include "bench/bench.h"

#define DRAIN_TIME_NS (12 * RSCI_MS)

enum {
    CLOCK_READS = 4000000,
    BURSTS = 60,
    SPANS_IN_A_BURST = 15000,
    KINDS = 16
};

static int64_t thread_cpu_ns(void)
{
    return rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The bare counter, without the scaling to nanoseconds that the probes add to it. */
double measure_clock_read(const char *profile)
{
    (void)profile;
    int64_t start = thread_cpu_ns();
    for (int i = 0; i < CLOCK_READS; i++) {
        uint64_t ticks = rsci_clock_ticks();
        __asm__ volatile("" : : "r"(ticks));
    }
    return (double)(thread_cpu_ns() - start) / CLOCK_READS;
}

static rsc_profiler *start_profiler(const char *profile)
{
    struct arguments arguments = arguments_with(profile);
    struct rsc_host host = {.size = sizeof host, .nodes = 1, .recorders = 4, .run_id = 1};
    rsc_options *options;
    rsc_profiler *profiler;
    MUST(rsc_options_parse(&arguments.count, arguments.words, &options));
    MUST(rsc_profiler_create(&host, options, &profiler));
    rsc_options_destroy(options);
    MUST(rsc_profiler_start(profiler));
    return profiler;
}

/* A core that has just slept runs everything slower for a while, and F is measured on a warm one.
 */
static void stay_awake(int64_t ns)
{
    for (int64_t end = rsci_monotonic_ns() + ns; rsci_monotonic_ns() < end;)
        continue;
}

/* Empty spans outrun any monitor, and a dropped span is cheaper than a kept one. So they come in
 * bursts that fit the ring, with time in between for it to be drained. */
double measure_span(const char *profile)
{
    rsc_profiler *profiler = start_profiler(profile);
    rsc_kind kinds[KINDS];
    for (int i = 0; i < KINDS; i++)
        MUST(rsc_kind_register(profiler, RSC_KIND_WORK, (char[]){(char)('a' + i), 0}, RSC_NO_KIND,
                               &kinds[i]));
    rsc_recorder *recorder;
    MUST(rsc_recorder_create(profiler, &RSC_RECORDER(.role = RSC_ROLE_WORKER, .name = "bench"),
                             &recorder));
    rsc_recorder_bind(recorder);
    rsc_probe_wake(recorder);

    enum {
        WARM_UP_BURSTS = 4
    };
    int64_t total_ns = 0;
    for (int burst = -WARM_UP_BURSTS; burst < BURSTS; burst++) {
        int64_t start = thread_cpu_ns();
        for (unsigned i = 0; i < SPANS_IN_A_BURST; i++) {
            rsc_probe_begin(recorder, kinds[i % KINDS], 0);
            rsc_probe_end(recorder, true);
        }
        total_ns += burst < 0 ? 0 : thread_cpu_ns() - start;
        stay_awake(DRAIN_TIME_NS);
    }
    rsc_recorder_close(recorder);
    rsc_profiler_destroy(profiler);
    return (double)total_ns / (BURSTS * SPANS_IN_A_BURST);
}
