/* Items, their steps and regions as the ranges of another profiler, while their domain is on.
 *
 * Note [Ranges]
 * An item is pushed on its thread's stack of ranges, and a step on top of it. An item that pauses
 * is popped, and pushed again when it resumes, since a host may run another item on that thread
 * meanwhile or resume it on another. A pass through a region may overlap others and end on any
 * thread, so it stays off the stacks.
 *
 * A range cannot be taken back, and an idle worker polls millions of times a second. So once a
 * kind has run without waiting and moved nothing, its items that did not wait get a range only from
 * their first step. One that moves something without a step leaves a mark.
 *
 * The probes' fast paths test nothing for this: a recorder with a track reads a gate there that
 * always sends it the slow way. */
#ifndef PROFILING_SINK_RANGES_H
#define PROFILING_SINK_RANGES_H

#include <rscope/host.h>

struct rsci_range_label {
    const char *name;
    void *interned;      /* may be NULL */
    uint32_t kind_class; /* as in the log */
};

/* Any thread may call these. `session` is what attach() gave. */
struct rsci_range_tool {
    void *(*attach)(void); /* NULL if nobody is listening */
    void (*name_thread)(uint64_t os_thread, const char *name);
    void *(*intern)(void *session, const char *name);
    void (*push)(void *session, const struct rsci_range_label *label);
    void (*pop)(void *session);
    void (*mark)(void *session, const struct rsci_range_label *label);
    uint64_t (*start)(void *session, const struct rsci_range_label *label);
    void (*end)(void *session, uint64_t range);
};

/* Passes beyond these get no range. */
#define RSCI_MOST_OPEN_PASSES 4096

struct rsci_ranges;

/* Before the first recorder. RSC_ERR_UNSUPPORTED, silently, if nobody is listening. */
RSC_CHECKED rsc_status rsci_ranges_create(const rsc_profiler *profiler,
                                          const struct rsci_range_tool *tool,
                                          struct rsci_ranges **ranges);
/* Accepts NULL. */
void rsci_ranges_destroy(struct rsci_ranges *ranges);

/* `pass` tells apart the passes through one region. It is given back, for a tail call. */
uint64_t rsci_ranges_enter(struct rsci_ranges *ranges, rsc_kind region, uint64_t pass);
void rsci_ranges_leave(struct rsci_ranges *ranges, rsc_kind region, uint64_t pass);

/* One recorder's ranges, for whichever thread is using it. */
struct rsci_track;

/* For free(). NULL if memory ran out. */
struct rsci_track *rsci_track_create(struct rsci_ranges *ranges, const rsc_recorder *recorder);
void rsci_track_begin(struct rsci_track *track, rsc_kind kind, bool waited);
/* Outside an item these two do nothing. */
void rsci_track_step(struct rsci_track *track, rsc_kind step);
void rsci_track_end(struct rsci_track *track, bool moved);

#endif
