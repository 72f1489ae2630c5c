/* Tracks as the user sees them. Slices on one of Perfetto's tracks must nest, so each of ours is as
 * many of those, its lanes, as its slices need. The viewer joins the lanes, which share a name. */
#ifndef TOOLS_EXPORT_PERFETTO_TRACKS_H
#define TOOLS_EXPORT_PERFETTO_TRACKS_H

#include "tools/export/perfetto/packets.h"
#include "tools/export/scene.h"

#define RSCI_PF_MOST_LANES 1024

/* The first group's subject is a thread. */
enum rsci_pf_track_kind {
    RSCI_PF_ON_THREAD,
    RSCI_PF_ON_WAITS,
    RSCI_PF_ON_GAPS,
    RSCI_PF_ON_BUSY,
    RSCI_PF_ON_POLLING,
    RSCI_PF_ON_DESCHEDULED,

    RSCI_PF_ON_RUN,
    RSCI_PF_ON_OTHER_GAPS,
    RSCI_PF_ON_COPIES,
    RSCI_PF_ON_INSTANCES,
    RSCI_PF_ON_REGIONS,
    RSCI_PF_ON_SENDS,
    RSCI_PF_ON_CONGESTION,
    RSCI_PF_ON_GENERATIONS,
    RSCI_PF_ON_BARRIER_NEWS,
    RSCI_PF_ON_COUNT,
    RSCI_PF_ON_BYTES,
    RSCI_PF_ON_RATE,
    RSCI_PF_ON_SHARE,
};

struct rsci_pf_lane {
    uint64_t uuid;
    int64_t ends; /* the innermost open slice; of a counter, its value */
    uint32_t depth;
};

struct rsci_pf_track {
    enum rsci_pf_track_kind kind;
    uint32_t node;
    uint64_t subject;  /* tells a node's tracks of one kind apart */
    const char *label; /* the subject's name, if it has one; a thread's tracks use the thread's */
    bool is_sampled;
    struct rsci_buffer lanes;
};

struct rsci_pf_tracks {
    struct rsci_pf_packets *packets;
    struct rsci_table table;
    uint64_t last_uuid;
    uint32_t threads;
};

/* Describes each exported node as a process. */
void rsci_pf_tracks_init(struct rsci_pf_tracks *tracks, struct rsci_pf_packets *packets,
                         const struct rsci_scene *scene);
void rsci_pf_tracks_fini(struct rsci_pf_tracks *tracks);

/* Made on first use. NULL if there are too many. */
struct rsci_pf_track *rsci_pf_track(struct rsci_pf_tracks *tracks, uint32_t node,
                                    enum rsci_pf_track_kind kind, uint64_t subject);
bool rsci_pf_track_is_counter(const struct rsci_pf_track *track);

/* The index of the first lane with room for a slice that begins now, which is described if it is
 * new; or RSCI_PF_MOST_LANES. */
size_t rsci_pf_track_find_lane(struct rsci_pf_tracks *tracks, struct rsci_pf_track *track,
                               int64_t ends);

static inline struct rsci_pf_lane *rsci_pf_lane(const struct rsci_pf_track *track, size_t index)
{
    return &RSCI_BUFFER_ITEMS(&track->lanes, struct rsci_pf_lane)[index];
}

#endif
