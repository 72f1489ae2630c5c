#include "profiling/record/link.h"

#include <stdlib.h>

#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/record/histogram.h"
#include "profiling/record/recorder.h"
#include "profiling/sink/usdt.h"

#define UNTIMED UINT64_MAX

static void introduce(rsc_profiler *profiler, struct rsci_mail *mail)
{
    rsci_list_append(&profiler->links, &RSCI_CONTAINER(mail, rsc_link, introduction)->in_profiler);
}

rsc_status rsc_link_create(rsc_profiler *profiler, uint32_t peer, rsc_link **link)
{
    RSCI_REQUIRE(profiler != NULL && link != NULL && peer < profiler->host.nodes);
    rsc_link *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->profiler = profiler;
    made->peer = peer;
    atomic_init(&made->flows, &made->other);
    rsci_chain_add(&profiler->all_links, &made->among_all);
    rsci_monitor_post(profiler, &made->introduction, introduce);
    *link = made;
    return RSC_OK;
}

void rsci_link_free(rsc_link *link)
{
    for (struct rsci_flow *flow = rsci_link_flows(link), *next; flow != &link->other; flow = next) {
        next = flow->next;
        free(flow);
    }
    free(link);
}

static struct rsci_flow *flow_of(rsc_link *link, rsc_kind kind)
{
    for (;;) {
        struct rsci_flow *first = rsci_link_flows(link);
        for (struct rsci_flow *flow = first; flow; flow = flow->next) {
            if (flow->kind == kind)
                return flow;
        }
        struct rsci_flow *made = calloc(1, sizeof *made);
        if (!made)
            return &link->other;
        made->kind = kind;
        made->next = first;
        /* The sending and the handling side may both be adding. */
        if (atomic_compare_exchange_strong_explicit(&link->flows, &first, made,
                                                    memory_order_release, memory_order_relaxed))
            return made;
        free(made);
    }
}

static void add_message(struct rsci_volume *volume, uint64_t bytes)
{
    rsci_counter_add(&volume->messages, 1);
    rsci_counter_add(&volume->bytes, bytes);
}

static bool watched(const rsc_link *link)
{
    return rsci_domain_on(&link->profiler->domains[RSC_DOMAIN_NETWORK]);
}

/* ---- See Note [Episodes]. ---- */

static bool overdue(const rsc_link *link, uint64_t age_ns, uint64_t backlog_bytes)
{
    const rsc_options *options = &link->profiler->options;
    return age_ns > options->patience_ns &&
           (double)(age_ns - options->patience_ns) * (double)options->rate_bytes >
               (double)backlog_bytes * RSCI_SECOND;
}

static bool is_young(const rsc_link *link, uint64_t age_ns)
{
    return age_ns < link->profiler->options.patience_ns / 2;
}

bool rsci_episode_is_real(const rsc_profiler *profiler, const struct rsci_episode *episode)
{
    return episode->peak_age_ns > profiler->options.patience_ns;
}

static bool in_episode(const rsc_link *link)
{
    return rsci_counter_get(&link->episode_start) != 0;
}

static uint64_t aged_from(const rsc_link *link, uint64_t posted)
{
    const struct rsci_domain *domain = &link->profiler->domains[RSC_DOMAIN_NETWORK];
    return posted == UNTIMED ? rsci_counter_get(&domain->last_on) : posted;
}

static uint64_t oldest_age(const rsc_link *link, uint64_t now)
{
    uint64_t posted = rsci_counter_get(&link->oldest_posted);
    return posted ? rsci_excess(now, aged_from(link, posted)) : 0;
}

/* `posted` and `backlog_bytes` are those of the overdue message. */
static void open_episode(rsc_link *link, uint64_t posted, uint64_t backlog_bytes)
{
    pthread_mutex_lock(&link->profiler->episodes.lock);
    if (!in_episode(link)) {
        for (struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next) {
            rsci_counter_set(&flow->before_episode.messages,
                             rsci_counter_get(&flow->cleared.messages));
            rsci_counter_set(&flow->before_episode.bytes, rsci_counter_get(&flow->cleared.bytes));
            rsci_counter_set(&flow->episode_peak_age_ns, 0);
        }
        rsci_counter_set(&link->episode_peak_age_ns, 0);
        rsci_counter_set(&link->episode_peak_backlog_bytes, backlog_bytes);
        rsci_counter_raise(&link->episode_peak_backlog_bytes,
                           rsci_counter_get(&link->lingering_peak_bytes));
        rsci_counter_set(&link->episode_start, RSCI_MAX(posted, link->previous_episode_end));
    }
    pthread_mutex_unlock(&link->profiler->episodes.lock);
}

/* Its messages are those acknowledged since it opened, and those that are still stuck in it. */
static void describe_episode_locked(const rsc_link *link, uint64_t end, bool stuck,
                                    struct rsci_episode *episode)
{
    uint64_t start = rsci_counter_get(&link->episode_start);
    *episode = (struct rsci_episode){
        .peer = link->peer,
        .start = start,
        .end = RSCI_MAX(end, start),
        .peak_age_ns =
            RSCI_MAX(rsci_counter_get(&link->episode_peak_age_ns), oldest_age(link, end)),
        .peak_backlog_bytes = rsci_counter_get(&link->episode_peak_backlog_bytes),
    };
    for (const struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next) {
        const struct rsci_volume *volume = stuck ? &flow->posted : &flow->cleared;
        const struct rsci_volume *before = &flow->before_episode;
        struct rsci_episode_kind kind = {
            flow->kind,
            rsci_excess(rsci_counter_get(&volume->messages), rsci_counter_get(&before->messages)),
            rsci_excess(rsci_counter_get(&volume->bytes), rsci_counter_get(&before->bytes)),
            rsci_counter_get(&flow->episode_peak_age_ns),
        };
        if (kind.messages > 0)
            rsci_episode_add_kind(episode, kind);
    }
}

static void close_episode(rsc_link *link, uint64_t end, bool stuck)
{
    struct rsci_episodes *episodes = &link->profiler->episodes;
    pthread_mutex_lock(&episodes->lock);
    if (in_episode(link)) {
        struct rsci_episode episode;
        describe_episode_locked(link, end, stuck, &episode);
        rsci_episodes_add_locked(episodes, &episode);
        link->previous_episode_end = episode.end;
        rsci_counter_set(&link->episode_start, 0);
    }
    pthread_mutex_unlock(&episodes->lock);
}

bool rsci_link_review(rsc_link *link, struct rsci_episode *ongoing)
{
    /* The clock comes first, so that a pause here cannot age a message that has since gone. */
    uint64_t now = rsci_now(link->profiler);
    uint64_t age_ns = oldest_age(link, now);
    uint64_t backlog_bytes = rsci_counter_get(&link->oldest_backlog_bytes);
    if (watched(link) && overdue(link, age_ns, backlog_bytes))
        open_episode(link, now - age_ns, backlog_bytes);
    if (!in_episode(link))
        return false;
    if (is_young(link, age_ns))
        close_episode(link, now, false);

    pthread_mutex_lock(&link->profiler->episodes.lock);
    bool goes_on = in_episode(link);
    describe_episode_locked(link, now, true, ongoing);
    ongoing->ongoing = true;
    pthread_mutex_unlock(&link->profiler->episodes.lock);
    return goes_on && rsci_episode_is_real(link->profiler, ongoing);
}

void rsci_link_end_episode(rsc_link *link)
{
    if (in_episode(link))
        close_episode(link, rsci_now(link->profiler), true);
}

/* ---- Probes ---- */

/* The contents of struct rsc_send_stamp. */
enum {
    POSTED,
    BACKLOG_BYTES,
    BYTES,
    KIND,
    NUMBER
};

static void set_oldest(rsc_link *link, const struct rsc_send_stamp *stamp)
{
    rsci_counter_set(&link->oldest_posted, stamp ? stamp->opaque[POSTED] : 0);
    rsci_counter_set(&link->oldest_backlog_bytes, stamp ? stamp->opaque[BACKLOG_BYTES] : 0);
}

int64_t rsc_probe_queued(rsc_link *link, rsc_kind kind, uint64_t bytes,
                         struct rsc_send_stamp *stamp)
{
    RSCI_USDT(message_queued, kind, &link->profiler->kinds.labels, link->peer, bytes);
    struct rsci_flow *flow = flow_of(link, kind);
    uint64_t posted = watched(link) ? rsci_now(link->profiler) : UNTIMED;
    uint64_t backlog_bytes = rsci_counter_get(&link->backlog_bytes) + bytes;
    *stamp = (struct rsc_send_stamp){{[POSTED] = posted,
                                      [BACKLOG_BYTES] = backlog_bytes,
                                      [BYTES] = bytes,
                                      [KIND] = flow->kind,
                                      [NUMBER] = ++link->ever_queued}};
    add_message(&flow->posted, bytes);
    rsci_peak_raise(&link->peak_backlog_bytes, backlog_bytes);
    if (backlog_bytes >= rsci_counter_get(&link->lingering_peak_bytes)) {
        rsci_counter_set(&link->lingering_peak_bytes, backlog_bytes);
        link->lingering_peak_at = link->ever_queued;
    }
    rsci_counter_set(&link->backlog_bytes, backlog_bytes);
    if (rsci_counter_get(&link->oldest_posted) == 0)
        set_oldest(link, stamp);
    if (posted == UNTIMED)
        return RSCI_ABSENT;

    add_message(&flow->queued, bytes);
    if (RSCI_UNLIKELY(in_episode(link)))
        rsci_counter_raise(&link->episode_peak_backlog_bytes, backlog_bytes);
    return rsci_job_time(link->profiler, posted);
}

void rsc_probe_sent(rsc_link *link, const struct rsc_send_stamp *stamp)
{
    if (watched(link))
        add_message(&flow_of(link, (rsc_kind)stamp->opaque[KIND])->sent, stamp->opaque[BYTES]);
}

static struct rsci_message_times *times_of(const rsc_link *link, uint64_t kind)
{
    return rsci_kinds_state(&link->profiler->kinds, (rsc_kind)kind, RSC_KIND_MESSAGE);
}

static void add_timing(struct rsci_timings *timings, uint64_t ns)
{
    rsci_counter_add_shared(&timings->total_ns, ns);
    rsci_counter_add_shared(&timings->buckets[rsci_duration_bucket(ns)], 1);
}

/* Returns when its handler returned. */
static uint64_t judge_age(rsc_link *link, const struct rsc_send_stamp *stamp, uint64_t held_ns)
{
    uint64_t posted = aged_from(link, stamp->opaque[POSTED]);
    uint64_t age_ns = rsci_excess(rsci_excess(rsci_now(link->profiler), held_ns), posted);
    rsci_counter_add(&link->ages[rsci_age_bucket(age_ns)], 1);
    rsci_peak_raise(&link->peak_age_ns, age_ns);
    struct rsci_message_times *times = times_of(link, stamp->opaque[KIND]);
    if (times)
        add_timing(&times->latencies, age_ns);
    if (RSCI_UNLIKELY(overdue(link, age_ns, stamp->opaque[BACKLOG_BYTES])) && !in_episode(link))
        open_episode(link, posted, stamp->opaque[BACKLOG_BYTES]);
    /* Before the message stops being the oldest, after which the monitor may close the episode. */
    if (RSCI_UNLIKELY(in_episode(link))) {
        rsci_counter_raise(&link->episode_peak_age_ns, age_ns);
        rsci_counter_raise(&flow_of(link, (rsc_kind)stamp->opaque[KIND])->episode_peak_age_ns,
                           age_ns);
    }
    return posted + age_ns;
}

void rsc_probe_acknowledged(rsc_link *link, const struct rsc_send_stamp *stamp,
                            const struct rsc_send_stamp *next, uint64_t held_ns)
{
    uint64_t handled = watched(link) ? judge_age(link, stamp, held_ns) : 0;
    uint64_t bytes = stamp->opaque[BYTES];
    struct rsci_flow *flow = flow_of(link, (rsc_kind)stamp->opaque[KIND]);
    add_message(&flow->cleared, bytes);
    if (handled)
        add_message(&flow->acknowledged, bytes);
    rsci_counter_set(&link->backlog_bytes, rsci_counter_get(&link->backlog_bytes) - bytes);
    if (stamp->opaque[NUMBER] >= link->lingering_peak_at) {
        rsci_counter_set(&link->lingering_peak_bytes, rsci_counter_get(&link->backlog_bytes));
        link->lingering_peak_at = link->ever_queued;
    }
    set_oldest(link, next);
    if (RSCI_UNLIKELY(in_episode(link)) && handled && is_young(link, oldest_age(link, handled)))
        close_episode(link, handled, false);
}

void rsc_probe_received(rsc_link *link, rsc_kind kind, uint64_t bytes)
{
    if (watched(link))
        add_message(&flow_of(link, kind)->received, bytes);
}

void rsc_probe_waited(rsc_link *link, rsc_kind kind, uint64_t wait_ns)
{
    struct rsci_message_times *times = watched(link) ? times_of(link, kind) : NULL;
    if (times)
        add_timing(&times->waits, wait_ns);
}

void rsc_probe_handled(rsc_link *link, rsc_recorder *recorder, rsc_kind kind, uint64_t bytes,
                       int64_t queued_ns, uint64_t handler_ns)
{
    RSCI_USDT(message_handled, kind, &link->profiler->kinds.labels, link->peer, bytes, handler_ns);
    rsci_counter_add(&link->ever_handled, 1);
    if (!watched(link))
        return;
    add_message(&flow_of(link, kind)->handled, bytes);
    struct rsci_message_times *times = times_of(link, kind);
    if (times)
        add_timing(&times->handlers, handler_ns);
    if (!rsci_domain_keeps_items(&link->profiler->domains[RSC_DOMAIN_NETWORK]))
        return;
    struct rsci_message_record record = {
        .time = (int64_t)rsci_now(link->profiler),
        .weight = 1,
        .thread = recorder ? recorder->thread : RSCI_NO_RECORDER,
        .source = link->peer,
        .kind = kind,
        .bytes = bytes,
        .queued = queued_ns,
        .handler_ns = handler_ns,
    };
    rsci_detail_put(link->profiler, recorder, RSC_DOMAIN_NETWORK, RSCI_RECORD_MESSAGE, &record);
}
