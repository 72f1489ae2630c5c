#include "profiling/record/regions.h"

#include "base/status.h"
#include "base/text.h"
#include "base/thread.h"
#include "profiling/profiler.h"
#include "profiling/record/histogram.h"
#include "profiling/sink/ranges.h"
#include "profiling/sink/usdt.h"

rsc_status rsc_region_create(rsc_profiler *profiler, const char *name, const rsc_region *inside,
                             rsc_region **region)
{
    RSCI_REQUIRE(profiler != NULL && region != NULL);
    RSCI_REQUIRE(inside == NULL || inside->profiler == profiler);
    RSCI_TRY(rsci_name_check("region", name));
    const rsc_region fresh = {.profiler = profiler,
                              .kind_labels = profiler->kinds.labels,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    rsc_kind kind;
    RSCI_TRY(rsci_kinds_add(&profiler->kinds, RSCI_KIND_REGION, name,
                            inside ? inside->state.kind : RSC_NO_KIND, RSC_BYTES(fresh), &kind));
    *region = rsci_kinds_state(&profiler->kinds, kind, RSCI_KIND_REGION);
    return RSC_OK;
}

static const struct rsci_domain *domain_of(const rsc_region *region)
{
    return &region->profiler->domains[RSC_DOMAIN_OPS];
}

/* The caller keeps a pass's start in domain time, and under it the low bits of how often the domain
 * had come on. The rest has room for 36 years. See Note [Domain time]. */
enum {
    TIMES_ON_KEPT = 16
};

uint64_t rsc_region_begin(rsc_region *region)
{
    if (!region)
        return 0;
    RSCI_USDT(region_begin, region->state.kind, region->kind_labels);
    uint64_t times_on = rsci_domain_times_on(domain_of(region));
    int64_t gate = rsci_domain_gate(domain_of(region));
    if (gate < 0)
        return 0;
    uint64_t start = rsci_domain_time(gate, rsci_now(region->profiler));
    pthread_mutex_lock(&region->lock);
    region->open_passes++;
    region->open_starts += start;
    pthread_mutex_unlock(&region->lock);
    uint64_t begun = start * TIMES_ON_KEPT + times_on % TIMES_ON_KEPT;
    struct rsci_ranges *ranges = region->profiler->sinks.ranges;
    return RSCI_UNLIKELY(ranges) ? rsci_ranges_enter(ranges, region->state.kind, begun) : begun;
}

void rsc_region_end(rsc_region *region, uint64_t begun)
{
    if (!region)
        return;
    RSCI_USDT(region_end, region->state.kind, region->kind_labels);
    if (begun == 0)
        return;
    if (RSCI_UNLIKELY(region->profiler->sinks.ranges))
        rsci_ranges_leave(region->profiler->sinks.ranges, region->state.kind, begun);
    const struct rsci_domain *domain = domain_of(region);
    uint64_t start = begun / TIMES_ON_KEPT;
    uint64_t now = rsci_now(region->profiler);
    int64_t gate = rsci_domain_gate(domain);
    uint64_t length_ns = rsci_excess(rsci_domain_time(gate, now), start);
    bool is_whole = begun % TIMES_ON_KEPT == rsci_domain_times_on(domain) % TIMES_ON_KEPT &&
                    start >= rsci_counter_get(&domain->whole_from);
    pthread_mutex_lock(&region->lock);
    bool was_open = region->open_passes > 0;
    if (was_open) {
        region->open_starts = --region->open_passes ? region->open_starts - start : 0;
        region->total_ns += length_ns;
    }
    bool counts = was_open && gate >= 0;
    if (counts) {
        region->count++;
        rsci_peak_raise(&region->longest_ns, length_ns);
        rsci_counter_add(&region->durations[rsci_duration_bucket(length_ns)], 1);
    }
    pthread_mutex_unlock(&region->lock);
    if (counts && is_whole && rsci_domain_keeps_items(domain)) {
        struct rsci_region_record record = {(int64_t)now, 1, region->state.kind, length_ns,
                                            rsci_os_thread()};
        rsci_detail_put(region->profiler, NULL, RSC_DOMAIN_OPS, RSCI_RECORD_REGION, &record);
    }
}

struct rsci_region_time_record rsci_region_read(rsc_region *region, bool cut,
                                                uint64_t durations[1 + RSC_BUCKETS])
{
    pthread_mutex_lock(&region->lock);
    uint64_t now = rsci_now(region->profiler);
    uint64_t time = rsci_domain_time(rsci_domain_gate(domain_of(region)), now);
    int64_t open_ns = (int64_t)(region->open_passes * time - region->open_starts);
    struct rsci_region_time_record record = {
        .time = (int64_t)now,
        .kind = region->state.kind,
        .count = region->count,
        .total_ns = region->total_ns + (uint64_t)RSCI_MAX(open_ns, 0),
        .longest_ns = rsci_peak_read(&region->longest_ns, cut),
        .durations = durations,
    };
    rsci_histogram_add(durations, region->durations, RSC_BUCKETS);
    pthread_mutex_unlock(&region->lock);
    return record;
}

rsc_status rsc_counter_create(rsc_profiler *profiler, const char *name, rsc_counter **counter)
{
    RSCI_REQUIRE(profiler != NULL && counter != NULL);
    RSCI_TRY(rsci_name_check("counter", name));
    const rsc_counter fresh = {0};
    rsc_kind kind;
    RSCI_TRY(rsci_kinds_add(&profiler->kinds, RSCI_KIND_COUNTER, name, RSC_NO_KIND,
                            RSC_BYTES(fresh), &kind));
    *counter = rsci_kinds_state(&profiler->kinds, kind, RSCI_KIND_COUNTER);
    return RSC_OK;
}

void rsc_counter_add(rsc_counter *counter, int64_t amount)
{
    if (counter)
        rsci_counter_add_shared(&counter->value, (uint64_t)amount);
}

void rsc_counter_set(rsc_counter *counter, int64_t value)
{
    if (counter)
        rsci_counter_set(&counter->value, (uint64_t)value);
}
