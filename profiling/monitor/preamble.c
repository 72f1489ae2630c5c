#include "profiling/monitor/preamble.h"

#include <unistd.h>

#include "profiling/monitor/circumstances.h"
#include "profiling/monitor/journal.h"
#include "profiling/profiler.h"

static void add_schema(struct rsci_journal *journal, int64_t now)
{
    for (uint64_t type = 0; type < RSCI_RECORD_TYPES_END; type++) {
        const struct rsci_schema *schema = rsci_schema_of(type);
        for (size_t i = 0; schema && i < schema->field_count; i++) {
            struct rsci_schema_record record = {
                now, type, schema->name, i, schema->fields[i].name, schema->fields[i].type};
            rsci_journal_add(journal, RSCI_RECORD_SCHEMA, &record);
        }
    }
}

struct rsci_run_record rsci_preamble_run(const rsc_profiler *profiler,
                                         const enum rsc_level levels[RSCI_DOMAINS])
{
    int64_t now = (int64_t)rsci_now(profiler);
    return (struct rsci_run_record){
        .time = now,
        .nodes = profiler->host.nodes,
        .started_unix_ns = (uint64_t)(profiler->metadata.started_unix_ns + now),
        .program = profiler->metadata.program,
        .command = profiler->metadata.command,
        .host = profiler->metadata.host,
        .process = (uint64_t)getpid(),
        .version = RSC_VERSION,
        .interval_ns = profiler->options.interval_ns,
        .ops_level = levels[RSC_DOMAIN_OPS],
        .bgwork_level = levels[RSC_DOMAIN_BGWORK],
        .network_level = levels[RSC_DOMAIN_NETWORK],
        .barrier_level = levels[RSC_DOMAIN_BARRIER],
        .keep_bytes = profiler->options.keep_bytes,
        .stall_ns = profiler->options.stall_ns,
        .ops_least = profiler->host.least_levels[RSC_DOMAIN_OPS],
        .bgwork_least = profiler->host.least_levels[RSC_DOMAIN_BGWORK],
        .network_least = profiler->host.least_levels[RSC_DOMAIN_NETWORK],
        .barrier_least = profiler->host.least_levels[RSC_DOMAIN_BARRIER],
        .send_evidence = profiler->host.send_evidence,
    };
}

void rsci_preamble_add_notes(rsc_profiler *profiler)
{
    struct rsci_journal *journal = profiler->journal;
    int64_t now = (int64_t)rsci_now(profiler);
    rsci_circumstances_recount(profiler);
    struct rsci_note note;
    for (size_t i = 0; rsci_notes_get(&profiler->notes, i, &note); i++) {
        struct rsci_meta_record record = {now, note.key, note.value, note.type, note.author};
        if (note.changes != journal->note_logged[i])
            rsci_journal_add(journal, RSCI_RECORD_META, &record);
        journal->note_logged[i] = note.changes;
    }
}

void rsci_preamble_add(rsc_profiler *profiler)
{
    struct rsci_run_record run = rsci_preamble_run(profiler, profiler->journal->levels);
    int64_t now = run.time;
    rsci_journal_add(profiler->journal, RSCI_RECORD_RUN, &run);
    add_schema(profiler->journal, now);
    struct rsci_meta_record note = {.time = now, .author = RSCI_BY_FLAG};
    for (size_t at = 0; rsci_options_next_note(&profiler->options, &at, &note.key, &note.value);)
        rsci_journal_add(profiler->journal, RSCI_RECORD_META, &note);
    rsci_preamble_add_notes(profiler);
}
