/* The traffic with one peer, and the congestion on the way to it.
 *
 * Note [Episodes]
 * An episode opens when a message is older than a patience plus the time that its backlog
 * needs at a fair rate, and is dated back to that message's send call or to the end of the episode
 * before, whichever is later. It closes when the oldest unacknowledged message is younger than half
 * the patience. The acknowledging thread sees every age exactly, so no episode slips between two
 * looks of the monitor; the monitor looks as well, because a peer that acknowledges nothing gives
 * that thread nothing to see. The monitor can be wrong, when the peer was only holding its news
 * back. Such an episode closes with a peak age within the patience: the log gets it, to replace
 * what it was told before, and responses leave it out. A message that was sent while the domain was
 * off has no time, and is aged from the moment that the domain came on. */
#ifndef PROFILING_RECORD_LINK_H
#define PROFILING_RECORD_LINK_H

#include <rscope/host.h>

#include "base/chain.h"
#include "base/counter.h"
#include "base/list.h"
#include "profiling/log/records.h"
#include "profiling/monitor/monitor.h"
#include "profiling/record/episodes.h"

struct rsci_volume {
    rsci_counter messages;
    rsci_counter bytes;
};

/* One kind's traffic. */
struct rsci_flow {
    struct rsci_flow *next;
    rsc_kind kind;
    struct rsci_volume queued;
    struct rsci_volume sent;
    struct rsci_volume acknowledged;
    struct rsci_volume received;
    struct rsci_volume handled;
    /* These count also while the domain is off, so that a window sees the jam that it opens on. */
    struct rsci_volume posted;
    struct rsci_volume cleared;
    struct rsci_volume before_episode; /* cleared when it opened */
    rsci_counter episode_peak_age_ns;
    uint64_t logged; /* the journal's */
};

struct rsc_link {
    rsc_profiler *profiler;
    uint32_t peer;
    struct rsci_chain among_all;
    _Atomic(struct rsci_flow *) flows; /* only grows; a push releases the new flow */
    struct rsci_flow other;            /* the last of them: kinds that found no memory */

    /* The sending side's. */
    rsci_counter backlog_bytes;
    struct rsci_peak peak_backlog_bytes;
    struct rsci_peak peak_age_ns;
    rsci_counter oldest_posted; /* 0 if nothing is outstanding */
    rsci_counter oldest_backlog_bytes;
    uint64_t ever_queued;
    /* The highest backlog that an outstanding message was part of, and the last message in it. An
     * episode is noticed late, and starts from this. */
    rsci_counter lingering_peak_bytes;
    uint64_t lingering_peak_at;
    rsci_counter ages[RSC_COARSE_BUCKETS];

    rsci_counter ever_handled; /* the handling side's; it counts also while the domain is off */

    rsci_counter episode_start;    /* 0 outside an episode; changes under the episodes' lock */
    uint64_t previous_episode_end; /* under the same lock */
    rsci_counter episode_peak_age_ns;
    rsci_counter episode_peak_backlog_bytes;

    /* The monitor's. */
    struct rsci_mail introduction;
    struct rsci_list in_profiler;
    uint64_t logged;
};

static inline struct rsci_flow *rsci_link_flows(const rsc_link *link)
{
    return atomic_load_explicit(&link->flows, memory_order_acquire);
}

static inline struct rsc_volume rsci_volume_read(const struct rsci_volume *volume)
{
    return (struct rsc_volume){rsci_counter_get(&volume->messages),
                               rsci_counter_get(&volume->bytes)};
}

/* False for an episode that proved to be none. */
bool rsci_episode_is_real(const rsc_profiler *profiler, const struct rsci_episode *episode);

/* Any thread. Opens or closes the episode if that is due, and gives it if it is ongoing. */
bool rsci_link_review(rsc_link *link, struct rsci_episode *ongoing);

/* For the monitor, when the domain goes off: what it no longer watches is no longer an episode. */
void rsci_link_end_episode(rsc_link *link);

void rsci_link_free(rsc_link *link);

#endif
