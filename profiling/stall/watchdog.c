#include "profiling/stall/watchdog.h"

#include "profiling/monitor/journal.h"
#include "profiling/monitor/totals.h"
#include "profiling/profiler.h"
#include "profiling/stall/census.h"
#include "profiling/stall/testimony.h"

#define LONGEST_ROUND_NS ((uint64_t)(500 * RSCI_MS))

enum {
    ROUNDS_IN_A_STALL = 2,
    CENSUSES_PER_DOUBLING = 8,
    MOST_DOUBLINGS = 20,
    REST_FACTOR = 100 /* so that censuses take at most 1% of the time */
};

static uint64_t round_ns(const rsc_profiler *profiler)
{
    return RSCI_MIN(profiler->options.stall_ns / ROUNDS_IN_A_STALL, LONGEST_ROUND_NS);
}

/* See Note [A watchdog that tires]. */
static uint64_t tired(const struct rsci_watchdog *watchdog, uint64_t ns)
{
    return ns << RSCI_MIN(watchdog->censuses / CENSUSES_PER_DOUBLING, MOST_DOUBLINGS);
}

static void take_census(rsc_profiler *profiler, const struct rsci_pulse_record *pulse)
{
    struct rsci_watchdog *watchdog = &profiler->watchdog;
    rsc_census census;
    rsci_census_init(&census, profiler);
    uint64_t taken = rsci_now(profiler);
    uint64_t digest = rsci_census_digest(&census, pulse->still_ns > 0);
    bool is_news = !watchdog->has_census || watchdog->lacks_names || digest != watchdog->digest;
    if (is_news || watchdog->edition != profiler->journal->edition)
        watchdog->lacks_names =
            !rsci_census_write(&census, *pulse, rsci_totals_log(profiler->journal));
    watchdog->has_census = true;
    uint64_t cost_ns = rsci_excess(taken, (uint64_t)pulse->time);
    uint64_t rest_ns = RSCI_MIN(REST_FACTOR * cost_ns, profiler->options.stall_ns);
    rsci_census_fini(&census);
    watchdog->completed = rsci_pulse_completed(pulse);
    watchdog->digest = digest;
    watchdog->edition = profiler->journal->edition;
    watchdog->censuses += is_news;
    watchdog->census_due = taken + RSCI_MAX(tired(watchdog, round_ns(profiler)), rest_ns);
}

/* Such a host cannot tell a stall, but it can tell messages that have stopped moving. */
static bool tells_only_traffic(const struct rsci_pulse_record *pulse)
{
    return pulse->operations == RSCI_ABSENT && pulse->in_flight != RSCI_ABSENT;
}

static bool has_stalled(const rsc_profiler *profiler, const struct rsci_pulse_record *pulse)
{
    const struct rsci_watchdog *watchdog = &profiler->watchdog;
    uint64_t stall_ns = tired(watchdog, profiler->options.stall_ns);
    if (tells_only_traffic(pulse))
        return pulse->in_flight > 0 && pulse->still_ns >= stall_ns;
    return pulse->operations != RSCI_ABSENT &&
           (watchdog->has_census || pulse->stalled_ns >= stall_ns);
}

static void watch(rsc_profiler *profiler)
{
    struct rsci_watchdog *watchdog = &profiler->watchdog;
    struct rsci_pulse_record pulse = rsci_pulse_take(profiler);
    bool has_gone_on = tells_only_traffic(&pulse)
                           ? pulse.census_at == RSCI_ABSENT
                           : rsci_pulse_completed(&pulse) != watchdog->completed;
    if (watchdog->has_census && has_gone_on) {
        watchdog->has_census = false;
        watchdog->census_due = 0;
    }
    bool was_dropped = watchdog->edition != profiler->journal->edition;
    if (has_stalled(profiler, &pulse) &&
        (was_dropped || (uint64_t)pulse.time >= watchdog->census_due))
        take_census(profiler, &pulse);
}

static void make_round(rsc_profiler *profiler, struct rsci_timer *timer)
{
    if (profiler->journal)
        watch(profiler);
    rsci_timer_set(profiler, timer, rsci_now(profiler) + round_ns(profiler), make_round);
}

void rsci_watchdog_init(rsc_profiler *profiler)
{
    profiler->watchdog.census_at = profiler->watchdog.stacks_at = RSCI_ABSENT;
    if (profiler->options.given)
        rsci_timer_set(profiler, &profiler->watchdog.round, round_ns(profiler), make_round);
}

bool rsci_sink_is_log(const rsc_profiler *profiler, struct rsci_sink sink)
{
    return profiler->journal && sink.context == rsci_totals_log(profiler->journal).context;
}

int64_t rsci_watchdog_census_at(const struct rsci_watchdog *watchdog,
                                const struct rsci_pulse_record *pulse)
{
    if (tells_only_traffic(pulse) && pulse->time - (int64_t)pulse->still_ns > watchdog->census_at)
        return RSCI_ABSENT;
    return rsci_pulse_completed(pulse) == watchdog->census_completed ? watchdog->census_at
                                                                     : RSCI_ABSENT;
}
