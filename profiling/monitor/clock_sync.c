#include "profiling/monitor/clock_sync.h"

#include <errno.h>

#include "base/status.h"
#include "base/tree.h"
#include "profiling/monitor/journal.h"
#include "profiling/profiler.h"

#define ROUND_PERIOD_NS RSCI_SECOND
#define RETRY_NS (2 * RSCI_MS)
#define START_PATIENCE_NS (10 * RSCI_SECOND)
#define LARGEST_TIME ((int64_t)1 << 60) /* keeps sums of times from a message within range */

enum {
    FIRST_PINGS = 16,
    LATER_PINGS = 4,
    NS_PER_NS_OF_DRIFT = 10000 /* 100 ppm */
};

struct pong {
    uint64_t ping_sent; /* the child's local time */
    int64_t received;   /* the parent's job times */
    int64_t replied;
    int64_t error_ns; /* absent if the parent has no estimate yet */
};

static bool has_parent(const rsc_profiler *profiler)
{
    return profiler->host.send && profiler->host.node != 0;
}

struct rsc_time rsci_clock_error(const rsc_profiler *profiler)
{
    if (profiler->host.node == 0)
        return (struct rsc_time){.present = profiler->host.send || profiler->host.nodes == 1};
    uint64_t estimated = rsci_counter_get(&profiler->sync.estimated);
    if (estimated == 0)
        return (struct rsc_time){0};
    uint64_t drift_ns = rsci_excess(rsci_now(profiler), estimated) / NS_PER_NS_OF_DRIFT;
    return (struct rsc_time){.ns = (int64_t)(rsci_counter_get(&profiler->sync.error_ns) + drift_ns),
                             .present = true};
}

/* Bounds that contradict the older ones mean that a clock has stepped, and replace them. */
static struct rsci_offset_bounds tighten(struct rsci_offset_bounds old,
                                         struct rsci_offset_bounds fresh)
{
    int64_t drift_ns = (int64_t)(rsci_excess(fresh.at, old.at) / NS_PER_NS_OF_DRIFT) + 1;
    struct rsci_offset_bounds both = {RSCI_MAX(old.low - drift_ns, fresh.low),
                                      RSCI_MIN(old.high + drift_ns, fresh.high), fresh.at};
    return old.at != 0 && both.low <= both.high ? both : fresh;
}

/* Only one ping is ever on its way, so a parent that has stopped is not buried under them. */
static void send_ping(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct rsci_clock_sync *sync = &profiler->sync;
    sync->ping_sent = rsci_now(profiler);
    if (!rsci_control_send(profiler, rsci_tree_parent(profiler->host.node), RSCI_CONTROL_PING,
                           RSC_BYTES(sync->ping_sent), RSC_NO_BYTES))
        rsci_timer_set(profiler, timer, sync->ping_sent + ROUND_PERIOD_NS, send_ping);
}

void rsci_clock_sync_on_ping(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct pong pong;
    if (!rsci_cursor_read(&message->body, &pong.ping_sent, sizeof pong.ping_sent))
        return;
    struct rsc_time error = rsci_clock_error(profiler);
    pong.error_ns = error.present ? error.ns : RSCI_ABSENT;
    pong.received = rsci_job_time(profiler, message->received);
    pong.replied = rsc_job_time_ns(profiler);
    rsci_control_send(profiler, message->source, RSCI_CONTROL_PONG, RSC_BYTES(pong), RSC_NO_BYTES);
}

static void finish_round(rsc_profiler *profiler)
{
    struct rsci_clock_sync *sync = &profiler->sync;
    int64_t error_ns = (sync->round.high - sync->round.low + 1) / 2;
    bool is_first = rsci_counter_get(&sync->estimated) == 0;
    rsci_counter_set(&sync->offset_ns, (uint64_t)(sync->round.low + error_ns));
    rsci_counter_set(&sync->error_ns, (uint64_t)error_ns);
    rsci_counter_set(&sync->estimated, sync->round.at);
    if (profiler->journal)
        rsci_journal_clock_changed(profiler);
    if (is_first)
        sem_post(&sync->first_estimate);
    sync->pings_left = LATER_PINGS;
    if (!profiler->settled)
        rsci_timer_set(profiler, &sync->next_ping, sync->round.at + ROUND_PERIOD_NS, send_ping);
}

static bool plausible(int64_t time)
{
    return time > -LARGEST_TIME && time < LARGEST_TIME;
}

void rsci_clock_sync_on_pong(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_clock_sync *sync = &profiler->sync;
    struct pong pong;
    if (!rsci_cursor_read(&message->body, &pong, sizeof pong) || sync->ping_sent == 0 ||
        pong.ping_sent != sync->ping_sent)
        return;
    sync->ping_sent = 0;
    struct rsci_offset_bounds fresh = {.low = 1};
    if (plausible(pong.error_ns) && plausible(pong.received) && plausible(pong.replied)) {
        int64_t drift_ns =
            (int64_t)(rsci_excess(message->received, pong.ping_sent) / NS_PER_NS_OF_DRIFT);
        fresh = (struct rsci_offset_bounds){
            .low = pong.replied - (int64_t)message->received - pong.error_ns - drift_ns,
            .high = pong.received - (int64_t)pong.ping_sent + pong.error_ns + drift_ns,
            .at = message->received,
        };
    }
    if (fresh.low > fresh.high) {
        rsci_timer_set(profiler, &sync->next_ping, message->received + RETRY_NS, send_ping);
        return;
    }
    sync->round = tighten(sync->round, fresh);
    if (--sync->pings_left > 0)
        send_ping(profiler, &sync->next_ping);
    else
        finish_round(profiler);
}

void rsci_clock_sync_init(rsc_profiler *profiler)
{
    sem_init(&profiler->sync.first_estimate, 0, 0);
    profiler->sync.pings_left = FIRST_PINGS;
    /* With no lane to ask on, job time is the host's own clock. */
    if (!profiler->host.send && profiler->host.now_ns)
        rsci_counter_set(&profiler->sync.offset_ns, profiler->clock.zero);
}

static void begin(rsc_profiler *profiler, struct rsci_mail *mail)
{
    (void)mail;
    if (has_parent(profiler))
        send_ping(profiler, &profiler->sync.next_ping);
    else if (profiler->journal)
        rsci_journal_clock_changed(profiler);
}

void rsci_clock_sync_start(rsc_profiler *profiler)
{
    rsci_monitor_post(profiler, &profiler->sync.start, begin);
    if (!has_parent(profiler) || profiler->host.wake)
        return;
    struct timespec deadline =
        rsci_timespec(rsci_system_time_ns(CLOCK_REALTIME) + START_PATIENCE_NS);
    while (sem_timedwait(&profiler->sync.first_estimate, &deadline) != 0) {
        if (errno != EINTR) {
            rsci_warn("node %u has no job time yet, since node %u is silent; going on without",
                      profiler->host.node, rsci_tree_parent(profiler->host.node));
            return;
        }
    }
}
