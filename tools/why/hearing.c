#include "tools/why/hearing.h"

#include <stdlib.h>
#include <string.h>

#include "profiling/stall/census.h"
#include "tools/load/figures.h"
#include "tools/why/stopped.h"

/* A node that runs logs a pulse twice a second. */
#define SILENCE_NS (2 * RSCI_SECOND)

struct reading {
    struct rsci_hearing *hearing;
    uint32_t node;
    struct rsci_statement *statement;
    struct rsci_buffer pulses;
    struct rsci_census_record census;
    bool found_census;
    bool has_window;
};

static void drop_entries(struct rsci_hearing *hearing, size_t first)
{
    for (size_t i = first; i < rsci_hearing_entry_count(hearing); i++)
        free((void *)rsci_hearing_entry(hearing, i)->said.related);
    hearing->entries.size = first * sizeof(struct rsci_entry);
}

static size_t entries_read(const struct reading *reading)
{
    return rsci_hearing_entry_count(reading->hearing) - reading->statement->first_entry;
}

static void note_entry(struct reading *reading, struct rsci_entry_record said)
{
    struct rsci_hearing *hearing = reading->hearing;
    size_t list_bytes = (1 + said.related[0]) * sizeof *said.related;
    if (said.entry_type == 0 || said.entry_type >= RSCI_ENTRY_TYPES_END ||
        !rsci_allowance_take(&hearing->allowance, sizeof(struct rsci_entry) + list_bytes))
        return;
    said.kind = rsci_table_intern(&hearing->run->texts, said.kind);
    said.name = rsci_table_intern(&hearing->run->texts, said.name);
    said.place = rsci_table_intern(&hearing->run->texts, said.place);
    said.related = memcpy(rsci_allocate(list_bytes), said.related, list_bytes);
    *(struct rsci_entry *)rsci_array_add(&hearing->entries, sizeof(struct rsci_entry)) =
        (struct rsci_entry){reading->node, said};
}

/* A chunk has its censuses before its entries, and no entry comes in a later chunk. */
static void note_record(void *context, const struct rsci_record *record)
{
    struct reading *reading = context;
    if (record->type == RSCI_RECORD_PULSE) {
        *(struct rsci_pulse_record *)rsci_array_add(&reading->pulses, sizeof record->pulse) =
            record->pulse;
    } else if (record->type == RSCI_RECORD_CENSUS &&
               (!reading->found_census || record->time > reading->census.time)) {
        drop_entries(reading->hearing, reading->statement->first_entry);
        reading->census = record->census;
        reading->found_census = true;
    } else if (record->type == RSCI_RECORD_ENTRY && reading->found_census &&
               record->time == reading->census.time &&
               entries_read(reading) < reading->census.entries) {
        note_entry(reading, record->entry);
    }
}

/* Keeps the last, and the latest that is a window before it, or else the first. */
static void sift_pulses(struct reading *reading)
{
    struct rsci_statement *statement = reading->statement;
    const struct rsci_pulse_record *pulses =
        RSCI_BUFFER_ITEMS(&reading->pulses, struct rsci_pulse_record);
    size_t count = RSCI_BUFFER_COUNT(&reading->pulses, struct rsci_pulse_record);
    for (size_t i = 0; i < count; i++) {
        if (statement->presence == RSCI_ABSENT_NODE)
            statement->earlier = statement->last = pulses[i];
        else if (pulses[i].time >= statement->last.time)
            statement->last = pulses[i];
        statement->presence = RSCI_HEARD;
    }
    int64_t window_start = statement->last.time - RSCI_RATE_WINDOW_NS;
    for (size_t i = 0; i < count; i++) {
        int64_t time = pulses[i].time;
        int64_t chosen = statement->earlier.time;
        if (chosen > window_start ? time < chosen : time > chosen && time <= window_start)
            statement->earlier = pulses[i];
    }
    reading->has_window =
        statement->presence == RSCI_HEARD && statement->earlier.time <= window_start;
    reading->pulses.size = 0;
}

/* No census that still holds is older than the last completion. */
static bool has_read_enough(const struct reading *reading, int64_t unread_until)
{
    const struct rsci_pulse_record *last = &reading->statement->last;
    if (!reading->has_window)
        return false;
    if (reading->found_census)
        return entries_read(reading) == reading->census.entries ||
               unread_until < reading->census.time;
    return rsci_excess((uint64_t)last->time, (uint64_t)unread_until) > last->stalled_ns;
}

static void read_statement(struct rsci_hearing *hearing, const struct rsci_node_log *log)
{
    struct rsci_statement *statement = &hearing->statements[log->node];
    struct reading reading = {.hearing = hearing, .node = log->node, .statement = statement};
    const struct rsci_chunk_place *chunks =
        RSCI_BUFFER_ITEMS(&log->chunks, struct rsci_chunk_place);
    statement->first_entry = rsci_hearing_entry_count(hearing);
    for (size_t i = RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place);
         i-- > 0 && !has_read_enough(&reading, rsci_node_job_time(log, chunks[i].latest));) {
        rsci_run_read(hearing->run, log, i, 1, note_record, &reading);
        sift_pulses(&reading);
    }
    rsci_buffer_fini(&reading.pulses);
    statement->has_census = reading.found_census && statement->presence == RSCI_HEARD &&
                            reading.census.completed == rsci_pulse_completed(&statement->last);
    if (!statement->has_census) {
        drop_entries(hearing, statement->first_entry);
        return;
    }
    statement->entry_count = entries_read(&reading);
    rsci_accumulate(&statement->left_out, reading.census.left_out);
    rsci_accumulate(&statement->left_out, reading.census.entries - statement->entry_count);
}

static void notice_silence(struct rsci_hearing *hearing, uint32_t node)
{
    struct rsci_statement *statement = &hearing->statements[node];
    const struct rsci_node_log *log = rsci_run_node(hearing->run, node);
    if (!log || statement->presence == RSCI_FINISHED)
        return;
    if (rsci_process_is_stopped(hearing->run, log))
        statement->presence = RSCI_STOPPED;
    else if (statement->presence == RSCI_HEARD &&
             statement->last.time < hearing->newest - SILENCE_NS)
        statement->presence = RSCI_FELL_SILENT;
}

/* A node that itself reports a loss has only left because of that. */
static void notice_loss(struct rsci_hearing *hearing, uint32_t witness)
{
    uint64_t lost = hearing->statements[witness].last.lost;
    if (lost > 0 && lost <= hearing->run->node_count)
        hearing->statements[lost - 1].is_lost = hearing->statements[lost - 1].last.lost == 0;
}

void rsci_hearing_init(struct rsci_hearing *hearing, struct rsci_run *run, enum rsci_source source)
{
    *hearing = (struct rsci_hearing){
        .run = run,
        .source = source,
        .statements = rsci_allocate(run->node_count * sizeof *hearing->statements),
        .allowance = {.what = "waits", .damage = &run->damage},
        .newest = -RSCI_FARTHEST_NS,
    };
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        struct rsci_statement *statement = &hearing->statements[node];
        if (log && log->audit.final)
            statement->presence = RSCI_FINISHED;
        else if (log)
            read_statement(hearing, log);
        if (statement->presence == RSCI_HEARD) {
            hearing->newest = RSCI_MAX(hearing->newest, statement->last.time);
            rsci_keep_largest(&hearing->newest_unix_ns, statement->last.unix_ns);
        }
    }
    for (uint32_t node = 0; source == RSCI_FROM_LOGS && node < run->node_count; node++) {
        notice_silence(hearing, node);
        notice_loss(hearing, node);
    }
}

void rsci_hearing_fini(struct rsci_hearing *hearing)
{
    drop_entries(hearing, 0);
    rsci_buffer_fini(&hearing->entries);
    free(hearing->statements);
}

const struct rsci_entry *rsci_hearing_find(const struct rsci_hearing *hearing, uint32_t node,
                                           enum rsc_entry_type type)
{
    const struct rsci_statement *statement = &hearing->statements[node];
    for (size_t i = 0; i < statement->entry_count; i++) {
        const struct rsci_entry *entry = rsci_hearing_entry(hearing, statement->first_entry + i);
        if (entry->said.entry_type == type)
            return entry;
    }
    return NULL;
}
