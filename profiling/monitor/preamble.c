#include "profiling/monitor/preamble.h"

#include <unistd.h>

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

static void add_run(rsc_profiler *profiler, int64_t now)
{
    const enum rsc_level *levels = profiler->journal->levels;
    struct rsci_run_record record = {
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
    };
    rsci_journal_add(profiler->journal, RSCI_RECORD_RUN, &record);
}

void rsci_preamble_add(rsc_profiler *profiler)
{
    int64_t now = (int64_t)rsci_now(profiler);
    add_run(profiler, now);
    add_schema(profiler->journal, now);
    struct rsci_meta_record note = {.time = now};
    for (size_t at = 0; rsci_options_next_note(&profiler->options, &at, &note.key, &note.value);)
        rsci_journal_add(profiler->journal, RSCI_RECORD_META, &note);
}
