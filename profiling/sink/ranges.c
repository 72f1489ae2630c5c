#include "profiling/sink/ranges.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"

struct open_pass {
    rsc_kind region;
    uint64_t pass;
    uint64_t range;
};

struct rsci_ranges {
    const rsc_profiler *profiler;
    const struct rsci_range_tool *tool;
    void *session;
    /* Each releases what the tool made. Two threads may both intern a name, which does no harm. */
    _Atomic(void *) interned[RSC_MAX_KINDS];

    pthread_mutex_t lock;
    size_t open_count;
    struct open_pass open[RSCI_MOST_OPEN_PASSES];
};

struct rsci_track {
    struct rsci_ranges *ranges;
    const struct rsci_domain *domain;
    char thread_name[RSC_NAME_BYTES + sizeof " of node 4294967295"];
    rsc_kind kind; /* of the running item; none if its domain was off */
    bool waited;
    unsigned depth; /* 1 in an item's range, and 2 in a step's */
    bool polls[RSC_MAX_KINDS];
};

rsc_status rsci_ranges_create(const rsc_profiler *profiler, const struct rsci_range_tool *tool,
                              struct rsci_ranges **ranges)
{
    void *session = tool->attach();
    if (!session)
        return RSC_ERR_UNSUPPORTED;
    struct rsci_ranges *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->profiler = profiler;
    made->tool = tool;
    made->session = session;
    pthread_mutex_init(&made->lock, NULL);
    *ranges = made;
    return RSC_OK;
}

void rsci_ranges_destroy(struct rsci_ranges *ranges)
{
    if (!ranges)
        return;
    while (ranges->open_count > 0)
        ranges->tool->end(ranges->session, ranges->open[--ranges->open_count].range);
    pthread_mutex_destroy(&ranges->lock);
    free(ranges);
}

static struct rsci_range_label label_of(struct rsci_ranges *ranges, rsc_kind kind)
{
    const struct rsci_kinds *kinds = &ranges->profiler->kinds;
    struct rsci_range_label label = {
        .name = kinds->labels[kind],
        .interned = atomic_load_explicit(&ranges->interned[kind], memory_order_acquire),
        .kind_class = kinds->entries[kind].kind_class,
    };
    if (!label.interned) {
        label.interned = ranges->tool->intern(ranges->session, label.name);
        atomic_store_explicit(&ranges->interned[kind], label.interned, memory_order_release);
    }
    return label;
}

uint64_t rsci_ranges_enter(struct rsci_ranges *ranges, rsc_kind region, uint64_t pass)
{
    struct rsci_range_label label = label_of(ranges, region);
    pthread_mutex_lock(&ranges->lock);
    if (ranges->open_count < RSCI_MOST_OPEN_PASSES)
        ranges->open[ranges->open_count++] =
            (struct open_pass){region, pass, ranges->tool->start(ranges->session, &label)};
    pthread_mutex_unlock(&ranges->lock);
    return pass;
}

void rsci_ranges_leave(struct rsci_ranges *ranges, rsc_kind region, uint64_t pass)
{
    pthread_mutex_lock(&ranges->lock);
    for (size_t i = ranges->open_count; i-- > 0;) {
        if (ranges->open[i].region == region && ranges->open[i].pass == pass) {
            ranges->tool->end(ranges->session, ranges->open[i].range);
            ranges->open[i] = ranges->open[--ranges->open_count];
            break;
        }
    }
    pthread_mutex_unlock(&ranges->lock);
}

struct rsci_track *rsci_track_create(struct rsci_ranges *ranges, const rsc_recorder *recorder)
{
    struct rsci_track *track = calloc(1, sizeof *track);
    if (!track)
        return NULL;
    track->ranges = ranges;
    track->domain = recorder->domain;
    snprintf(track->thread_name, sizeof track->thread_name, "%s of node %u", recorder->label,
             ranges->profiler->host.node);
    return track;
}

static void name_this_thread(const struct rsci_track *track)
{
    static _Thread_local const struct rsci_track *named_after;
    if (named_after != track)
        track->ranges->tool->name_thread(rsci_os_thread(), track->thread_name);
    named_after = track;
}

static void push(struct rsci_track *track, rsc_kind kind)
{
    struct rsci_range_label label = label_of(track->ranges, kind);
    track->ranges->tool->push(track->ranges->session, &label);
    track->depth++;
}

static void pop_to(struct rsci_track *track, unsigned depth)
{
    for (; track->depth > depth; track->depth--)
        track->ranges->tool->pop(track->ranges->session);
}

void rsci_track_begin(struct rsci_track *track, rsc_kind kind, bool waited)
{
    pop_to(track, 0);
    track->kind = rsci_domain_on(track->domain) ? kind : RSC_NO_KIND;
    track->waited = waited;
    if (track->kind == RSC_NO_KIND)
        return;
    name_this_thread(track);
    if (waited || !track->polls[kind])
        push(track, kind);
}

void rsci_track_step(struct rsci_track *track, rsc_kind step)
{
    if (track->kind == RSC_NO_KIND)
        return;
    if (track->depth == 0)
        push(track, track->kind);
    pop_to(track, 1);
    push(track, step);
}

void rsci_track_end(struct rsci_track *track, bool moved)
{
    if (track->kind == RSC_NO_KIND)
        return;
    if (moved && track->depth == 0) {
        struct rsci_range_label label = label_of(track->ranges, track->kind);
        track->ranges->tool->mark(track->ranges->session, &label);
    }
    track->polls[track->kind] |= !moved && !track->waited;
    pop_to(track, 0);
    track->kind = RSC_NO_KIND;
}
