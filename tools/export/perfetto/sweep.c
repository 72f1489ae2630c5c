#include "tools/export/perfetto/sweep.h"

#include <stdlib.h>

#include "base/heap.h"
#include "tools/export/perfetto/schema.h"
#include "tools/export/perfetto/wire.h"

enum {
    MOST_TAIL_BYTES = 256 * 1024 /* of one slice, whose packet has to fit a batch */
};

/* Ends have no names, so it does not matter which of one time is written first. */
struct ending {
    struct rsci_heap_entry entry; /* its key is twice its time, and 1 more for a counter */
    struct rsci_pf_track *track;
    size_t lane;
    int64_t outer_ends;
    struct ending *next_spare;
};

struct sweep {
    struct rsci_pf_tracks *tracks;
    struct rsci_pf_losses *losses;
    struct rsci_heap endings;
    struct ending *spare;
    struct rsci_buffer fields;
};

static void write_event(struct sweep *sweep, int64_t time, const struct rsci_pf_lane *lane,
                        unsigned type, struct rsc_bytes fields)
{
    rsci_pf_write_event(sweep->tracks->packets, time, lane->uuid, type, fields);
}

static void write_zero(struct sweep *sweep, int64_t time, struct rsci_pf_lane *lane)
{
    struct rsci_buffer zero = {0};
    rsci_wire_real(&zero, RSCI_PF_EVENT_REAL_VALUE, 0);
    write_event(sweep, time, lane, RSCI_PF_SAMPLE, rsci_buffer_bytes(&zero));
    rsci_buffer_fini(&zero);
}

/* A counter's value ends after all that begins at that time, which may have replaced it. */
static void end_until(struct sweep *sweep, uint64_t key)
{
    while (sweep->endings.least && sweep->endings.least->key <= key) {
        struct ending *ending = (struct ending *)sweep->endings.least;
        struct rsci_pf_lane *lane = rsci_pf_lane(ending->track, ending->lane);
        int64_t time = (int64_t)(ending->entry.key / 2);
        if (ending->entry.key % 2 == 0) {
            write_event(sweep, time, lane, RSCI_PF_END, (struct rsc_bytes){0});
            lane->ends = RSCI_MAX(lane->ends, ending->outer_ends);
            lane->depth--;
        } else if (lane->ends == time) {
            write_zero(sweep, time, lane);
        }
        rsci_heap_remove(&ending->entry);
        ending->next_spare = sweep->spare;
        sweep->spare = ending;
    }
}

static void expect_end(struct sweep *sweep, struct rsci_pf_track *track, size_t lane, uint64_t key)
{
    struct ending *ending = sweep->spare ? sweep->spare : rsci_allocate(sizeof *ending);
    sweep->spare = ending->next_spare;
    ending->track = track;
    ending->lane = lane;
    ending->outer_ends = rsci_pf_lane(track, lane)->ends;
    rsci_heap_insert(&sweep->endings, &ending->entry, key);
}

static void begin(struct sweep *sweep, int64_t time, struct rsci_pf_heading slice)
{
    size_t index = rsci_pf_track_find_lane(sweep->tracks, slice.track, slice.ends);
    if (index == RSCI_PF_MOST_LANES) {
        sweep->losses->slices++;
        return;
    }
    struct rsci_pf_lane *lane = rsci_pf_lane(slice.track, index);
    struct rsc_bytes fields = rsci_buffer_bytes(&sweep->fields);
    if (rsci_pf_track_is_counter(slice.track)) {
        write_event(sweep, time, lane, RSCI_PF_SAMPLE, fields);
        if (slice.ends != INT64_MAX)
            expect_end(sweep, slice.track, index, 2 * (uint64_t)slice.ends + 1);
        lane->ends = slice.ends;
        return;
    }
    write_event(sweep, time, lane, RSCI_PF_BEGIN, fields);
    /* Not as an instant: Perfetto may nest those of one time, and then drop the deepest. */
    if (slice.ends == time) {
        write_event(sweep, time, lane, RSCI_PF_END, (struct rsc_bytes){0});
        return;
    }
    expect_end(sweep, slice.track, index, 2 * (uint64_t)slice.ends);
    lane->ends = slice.ends;
    lane->depth++;
}

static void take(void *context, const struct rsci_pf_key *key, struct rsc_bytes record)
{
    struct sweep *sweep = context;
    struct rsci_pf_heading heading;
    memcpy(&heading, record.data, sizeof heading);
    if (!heading.track && sweep->fields.size >= MOST_TAIL_BYTES) {
        sweep->losses->arrows++;
        return;
    }
    rsci_wire_raw(&sweep->fields, (struct rsc_bytes){(const char *)record.data + sizeof heading,
                                                     record.size - sizeof heading});
    if (heading.track) {
        end_until(sweep, 2 * key->major);
        begin(sweep, (int64_t)key->major, heading);
        rsci_buffer_clear(&sweep->fields);
    }
}

rsc_status rsci_pf_sweep(struct rsci_pf_sorter *sorter, struct rsci_pf_tracks *tracks,
                         struct rsci_progress *progress, struct rsci_pf_losses *losses)
{
    struct sweep sweep = {.tracks = tracks, .losses = losses};
    rsc_status status = rsci_pf_sorter_drain(sorter, progress, take, &sweep);
    end_until(&sweep, UINT64_MAX);
    for (struct ending *next; sweep.spare; sweep.spare = next) {
        next = sweep.spare->next_spare;
        free(sweep.spare);
    }
    rsci_buffer_fini(&sweep.fields);
    return status;
}
