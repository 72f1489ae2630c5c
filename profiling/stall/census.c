#include "profiling/stall/census.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/abi.h"
#include "base/hash.h"
#include "profiling/monitor/sample.h"
#include "profiling/profiler.h"
#include "profiling/record/barrier.h"
#include "profiling/record/recorder.h"
#include "profiling/stall/testimony.h"

/* After this, places stay addresses, so that the answer is not late. */
#define NAMING_NS (400 * RSCI_MS)

enum {
    MOST_RELATED = 16384, /* in all entries together; those in shared places may fill half */
    MOST_SHARED_IN_A_JOB = 262144,   /* so that one answer holds the lists of all nodes */
    LOG_BYTES_PER_SHARED_ENTRY = 512 /* so that a list takes little of the log, or of its queue */
};

struct kept_entry {
    struct rsc_entry entry; /* its name and list are the host's no longer */
    char name[RSC_NAME_BYTES];
    size_t list; /* an index into the lists */
};

struct place {
    char text[sizeof(struct rsc_frame)];
    bool is_late;
};

static size_t entry_count(const rsc_census *census)
{
    return RSCI_BUFFER_COUNT(&census->entries, struct kept_entry);
}

static const struct kept_entry *entry_at(const rsc_census *census, size_t index)
{
    return &RSCI_BUFFER_ITEMS(&census->entries, struct kept_entry)[index];
}

static bool keep(rsc_census *census, struct rsc_entry entry, size_t most_related)
{
    size_t list = RSCI_BUFFER_COUNT(&census->lists, uint64_t);
    size_t related = list - entry_count(census); /* each list starts with its length */
    uint64_t length = RSCI_MIN(entry.related_count, rsci_excess(most_related, related));
    rsci_buffer_append(&census->lists, &length, sizeof length);
    if (length > 0)
        rsci_buffer_append(&census->lists, entry.related, length * sizeof *entry.related);
    struct kept_entry *kept =
        census->lists.failed ? NULL : rsci_buffer_extend(&census->entries, sizeof *kept);
    if (!kept)
        return false;
    census->left_out += length < entry.related_count;
    snprintf(kept->name, sizeof kept->name, "%s", entry.name ? entry.name : "");
    entry.name = NULL;
    entry.related = NULL;
    kept->entry = entry;
    kept->list = list;
    return true;
}

void rsc_census_add(rsc_census *census, const struct rsc_entry *entry)
{
    struct rsc_entry ours;
    rsci_abi_export(entry, entry->size, &ours, sizeof ours);
    bool is_known = ours.type < RSCI_ENTRY_TYPES_END;
    bool shares = is_known && census->counts[ours.type] >= RSCI_OWN_ENTRIES_OF_A_TYPE;
    if (!is_known || (shares && census->shared_room == 0) ||
        !keep(census, ours, shares ? MOST_RELATED / 2 : MOST_RELATED)) {
        census->left_out++;
        return;
    }
    census->counts[ours.type]++;
    census->shared_room -= shares;
}

void rsc_census_skip(rsc_census *census, uint64_t entries)
{
    census->left_out += entries;
}

static uint64_t shared_room_of(const rsc_profiler *profiler)
{
    const rsc_options *options = &profiler->options;
    uint64_t log_bytes = options->buffer_bytes;
    if (options->keep_bytes)
        log_bytes = RSCI_MIN(log_bytes, options->keep_bytes);
    uint64_t room = RSCI_MIN(MOST_SHARED_IN_A_JOB / profiler->host.nodes, RSCI_MOST_SHARED_ENTRIES);
    return RSCI_MIN(room, log_bytes / LOG_BYTES_PER_SHARED_ENTRY);
}

void rsci_census_init(rsc_census *census, rsc_profiler *profiler)
{
    *census = (rsc_census){.profiler = profiler, .shared_room = shared_room_of(profiler)};
    if (profiler->host.take_census)
        profiler->host.take_census(profiler->host.context, census);
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        rsc_kind kind = (rsc_kind)rsci_sample_recorder(recorder, NULL).current;
        bool only_polls =
            recorder->role == RSC_ROLE_WORKER && profiler->watchdog.vitals.seen.working == 0;
        if (kind != RSC_NO_KIND && !only_polls)
            rsc_census_add(
                census, &RSC_ENTRY(.type = RSC_ENTRY_BUSY, .kind = kind, .name = recorder->name));
    }
}

void rsci_census_fini(rsc_census *census)
{
    rsci_buffer_fini(&census->entries);
    rsci_buffer_fini(&census->lists);
}

uint64_t rsci_census_digest(const rsc_census *census, bool with_fleeting)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < entry_count(census); i++) {
        const struct rsc_entry *entry = &entry_at(census, i)->entry;
        bool is_fleeting = entry->type == RSC_ENTRY_MESSAGES || entry->type == RSC_ENTRY_BUSY;
        if (with_fleeting || !is_fleeting)
            digest += rsci_hash_number(rsci_hash(RSCI_HASH_SEED, entry, sizeof *entry));
    }
    return digest;
}

static struct place place_of(rsc_profiler *profiler, const void *address, int64_t deadline_ns)
{
    const struct rsc_frame *frame =
        address ? rsci_stacks_try_name(&profiler->stacks, (uintptr_t)address, deadline_ns) : NULL;
    struct place place = {.is_late = address && !frame};
    if (frame && frame->line > 0)
        snprintf(place.text, sizeof place.text, "%s (%s:%" PRIu32 ")", frame->function,
                 basename(frame->file), frame->line);
    else if (frame && *frame->function)
        snprintf(place.text, sizeof place.text, "%s (%s)", frame->function, basename(frame->file));
    else if (address)
        snprintf(place.text, sizeof place.text, "%p", address);
    return place;
}

static const char *name_of(const rsc_profiler *profiler, const struct kept_entry *kept)
{
    uint64_t barrier = kept->entry.barrier;
    const rsc_barrier_probe *probe = barrier ? rsci_map_get(&profiler->barriers, barrier) : NULL;
    return probe ? probe->name : kept->name;
}

bool rsci_census_write(const rsc_census *census, struct rsci_pulse_record pulse,
                       struct rsci_sink sink)
{
    rsc_profiler *profiler = census->profiler;
    if (rsci_sink_is_log(profiler, sink)) {
        profiler->watchdog.census_at = pulse.census_at = pulse.time;
        profiler->watchdog.census_completed = rsci_pulse_completed(&pulse);
    }
    rsci_sink_add(sink, RSCI_RECORD_PULSE, &profiler->watchdog.vitals.older);
    rsci_sink_add(sink, RSCI_RECORD_PULSE, &pulse);
    int64_t deadline_ns = rsci_monotonic_ns() + NAMING_NS;
    bool has_all_names = true;
    for (size_t i = 0; i < entry_count(census); i++) {
        const struct kept_entry *kept = entry_at(census, i);
        const struct rsc_entry *entry = &kept->entry;
        struct place place = place_of(profiler, entry->place, deadline_ns);
        has_all_names &= !place.is_late;
        bool has_kind = entry->kind < rsci_kinds_count(&profiler->kinds);
        struct rsci_entry_record record = {
            .time = pulse.time,
            .entry_type = entry->type,
            .awaits = entry->awaits,
            .gives = entry->gives,
            .kind = has_kind ? profiler->kinds.entries[entry->kind].name : NULL,
            .peer = entry->peer,
            .count = entry->count,
            .name = name_of(profiler, kept),
            .place = place.text,
            .maker = entry->maker,
            .generation = entry->generation,
            .related = RSCI_BUFFER_ITEMS(&census->lists, uint64_t) + kept->list,
        };
        rsci_sink_add(sink, RSCI_RECORD_ENTRY, &record);
    }
    struct rsci_census_record record = {pulse.time, entry_count(census), census->left_out,
                                        rsci_pulse_completed(&pulse)};
    rsci_sink_add(sink, RSCI_RECORD_CENSUS, &record);
    return has_all_names;
}

void rsci_waits_add(rsc_profiler *profiler, struct rsci_sink sink)
{
    rsc_census census;
    rsci_census_init(&census, profiler);
    struct rsci_pulse_record pulse = rsci_pulse_take(profiler);
    rsci_census_write(&census, pulse, sink);
    rsci_census_fini(&census);
}
