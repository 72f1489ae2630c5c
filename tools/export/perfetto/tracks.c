#include "tools/export/perfetto/tracks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "tools/export/perfetto/schema.h"
#include "tools/export/perfetto/wire.h"

enum {
    FIRST_PID = 100000, /* 0 is the kernel's; this way a node's number can be read off */
    FIRST_TID = 200000,
    MOST_DEPTH = 64 /* Perfetto drops what is nested too deeply */
};

/* A track's name is `before`, its label or its subject's number, and `after`. */
static const struct {
    const char *before;
    const char *after; /* NULL if it has no subject */
    bool nests;
    unsigned unit;
    const char *unit_name;
} kinds[] = {
    [RSCI_PF_ON_THREAD] = {"", "", .nests = true},
    [RSCI_PF_ON_WAITS] = {"", ": waits", .nests = false},
    [RSCI_PF_ON_GAPS] = {"", ": dropped detail", .nests = false},
    [RSCI_PF_ON_BUSY] = {"", ": mean busy", .unit_name = "%"},
    [RSCI_PF_ON_POLLING] = {"", ": mean polling", .unit_name = "%"},
    [RSCI_PF_ON_DESCHEDULED] = {"", ": mean descheduled", .unit_name = "%"},
    [RSCI_PF_ON_RUN] = {"run", .nests = false},
    [RSCI_PF_ON_OTHER_GAPS] = {"dropped detail", .nests = false},
    [RSCI_PF_ON_COPIES] = {"copies and fills", .nests = false},
    [RSCI_PF_ON_INSTANCES] = {"instances in ", "", .nests = false},
    [RSCI_PF_ON_REGIONS] = {"regions of thread ", "", .nests = true},
    [RSCI_PF_ON_SENDS] = {"messages sent", .nests = false},
    [RSCI_PF_ON_CONGESTION] = {"congestion towards node ", "", .nests = false},
    [RSCI_PF_ON_GENERATIONS] = {"barrier generations", .nests = false},
    [RSCI_PF_ON_BARRIER_NEWS] = {"barrier news", .nests = false},
    [RSCI_PF_ON_COUNT] = {"", "", .unit = RSCI_PF_UNIT_COUNT},
    [RSCI_PF_ON_BYTES] = {"", "", .unit = RSCI_PF_UNIT_BYTES},
    [RSCI_PF_ON_RATE] = {"", "", .unit_name = "B/s"},
    [RSCI_PF_ON_SHARE] = {"", "", .unit_name = "%"},
};

static uint64_t uuid_of_node(uint32_t node)
{
    return (uint64_t)RSCI_ALLOWANCE_BYTES * RSCI_PF_MOST_LANES + node; /* beyond any lane's */
}

static void describe_node(struct rsci_pf_packets *packets, const struct rsci_scene *scene,
                          const struct rsci_site *site)
{
    const char *program = scene->timeline.count > 1 ? site->run->program : NULL;
    const char *host = site->log->host;
    char *name;
    if (asprintf(&name, "node %" PRIu32 "%s%s%s%s", site->node, program ? ": " : "",
                 program ? program : "", host ? " on " : "", host ? host : "") < 0)
        rsci_out_of_memory();
    rsci_text_make_printable(name);
    struct rsci_buffer *out = rsci_pf_packet_open(packets);
    size_t track = rsci_wire_open(out, RSCI_PF_PACKET_TRACK);
    rsci_wire_number(out, RSCI_PF_TRACK_UUID, uuid_of_node(site->node));
    size_t process = rsci_wire_open(out, RSCI_PF_TRACK_PROCESS);
    rsci_wire_number(out, RSCI_PF_PROCESS_PID, FIRST_PID + site->node);
    rsci_wire_text(out, RSCI_PF_PROCESS_NAME, name);
    rsci_wire_close(out, process);
    rsci_wire_close(out, track);
    rsci_pf_packet_close(packets);
    free(name);
}

void rsci_pf_tracks_init(struct rsci_pf_tracks *tracks, struct rsci_pf_packets *packets,
                         const struct rsci_scene *scene)
{
    *tracks = (struct rsci_pf_tracks){.packets = packets,
                                      .table = RSCI_TABLE("tracks", &scene->sites->run->damage)};
    for (size_t i = 0; i < scene->site_count; i++)
        describe_node(packets, scene, &scene->sites[i]);
}

void rsci_pf_tracks_fini(struct rsci_pf_tracks *tracks)
{
    for (size_t i = 0; i < tracks->table.count; i++)
        rsci_buffer_fini(&((struct rsci_pf_track *)rsci_table_at(&tracks->table, i))->lanes);
    rsci_table_fini(&tracks->table);
}

struct rsci_pf_track *rsci_pf_track(struct rsci_pf_tracks *tracks, uint32_t node,
                                    enum rsci_pf_track_kind kind, uint64_t subject)
{
    struct rsci_pf_track *track =
        rsci_table_row(&tracks->table, RSCI_KEY(node, kind, subject), sizeof *track);
    if (track) {
        track->kind = kind;
        track->node = node;
        track->subject = subject;
    }
    return track;
}

bool rsci_pf_track_is_counter(const struct rsci_pf_track *track)
{
    return kinds[track->kind].unit || kinds[track->kind].unit_name;
}

static char *name_of(const struct rsci_pf_tracks *tracks, const struct rsci_pf_track *track)
{
    const struct rsci_pf_track *owner =
        track->kind < RSCI_PF_ON_RUN
            ? rsci_table_find(&tracks->table,
                              RSCI_KEY(track->node, RSCI_PF_ON_THREAD, track->subject))
            : track;
    char number[sizeof "18446744073709551615"];
    snprintf(number, sizeof number, "%" PRIu64, track->subject);
    const char *subject = owner && owner->label ? owner->label : number;
    const char *after = kinds[track->kind].after;
    char *name;
    if (asprintf(&name, "%s%s%s%s", kinds[track->kind].before, after ? subject : "",
                 after ? after : "", track->is_sampled ? " (sampled)" : "") < 0)
        rsci_out_of_memory();
    return name;
}

static void put_counter(struct rsci_buffer *out, enum rsci_pf_track_kind kind)
{
    size_t counter = rsci_wire_open(out, RSCI_PF_TRACK_COUNTER);
    if (kinds[kind].unit_name)
        rsci_wire_text(out, RSCI_PF_COUNTER_UNIT_NAME, kinds[kind].unit_name);
    else
        rsci_wire_number(out, RSCI_PF_COUNTER_UNIT, kinds[kind].unit);
    rsci_wire_close(out, counter);
}

static void add_lane(struct rsci_pf_tracks *tracks, struct rsci_pf_track *track)
{
    bool is_thread = track->kind == RSCI_PF_ON_THREAD && track->lanes.size == 0;
    struct rsci_pf_lane *lane = rsci_array_add(&track->lanes, sizeof *lane);
    lane->uuid = ++tracks->last_uuid;
    char *name = name_of(tracks, track);
    struct rsci_buffer *out = rsci_pf_packet_open(tracks->packets);
    size_t descriptor = rsci_wire_open(out, RSCI_PF_PACKET_TRACK);
    rsci_wire_number(out, RSCI_PF_TRACK_UUID, lane->uuid);
    if (is_thread) {
        size_t thread = rsci_wire_open(out, RSCI_PF_TRACK_THREAD);
        rsci_wire_number(out, RSCI_PF_THREAD_PID, FIRST_PID + track->node);
        rsci_wire_number(out, RSCI_PF_THREAD_TID, FIRST_TID + tracks->threads++);
        rsci_wire_text(out, RSCI_PF_THREAD_NAME, name);
        rsci_wire_close(out, thread);
    } else {
        rsci_wire_text(out, RSCI_PF_TRACK_NAME, name);
        if (track->kind != RSCI_PF_ON_RUN)
            rsci_wire_number(out, RSCI_PF_TRACK_PARENT, uuid_of_node(track->node));
    }
    if (rsci_pf_track_is_counter(track))
        put_counter(out, track->kind);
    rsci_wire_close(out, descriptor);
    rsci_pf_packet_close(tracks->packets);
    free(name);
}

size_t rsci_pf_track_find_lane(struct rsci_pf_tracks *tracks, struct rsci_pf_track *track,
                               int64_t ends)
{
    size_t count = RSCI_BUFFER_COUNT(&track->lanes, struct rsci_pf_lane);
    uint32_t most_depth = kinds[track->kind].nests ? MOST_DEPTH : 1;
    for (size_t i = 0; i < count; i++) {
        const struct rsci_pf_lane *lane = rsci_pf_lane(track, i);
        if (lane->depth == 0 || (lane->depth < most_depth && ends <= lane->ends))
            return i;
    }
    if (count < RSCI_PF_MOST_LANES)
        add_lane(tracks, track);
    return count;
}
