#include "profiling/monitor/preamble.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "profiling/monitor/journal.h"
#include "profiling/options.h"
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

/* As the process was started, with the flags that have since been taken out of argv. */
static void read_command_line(char *line, size_t size)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t length = file ? fread(line, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    line[length] = 0;
    for (size_t i = 0; i + 1 < length; i++) {
        if (line[i] == 0)
            line[i] = ' ';
    }
}

static void add_run(rsc_profiler *profiler, int64_t now)
{
    char command[4096];
    char host[HOST_NAME_MAX + 1] = "";
    uint64_t unix_ns = (uint64_t)rsci_system_time_ns(CLOCK_REALTIME);
    read_command_line(command, sizeof command);
    gethostname(host, sizeof host - 1);
    struct rsci_run_record record = {
        .time = now,
        .nodes = profiler->host.nodes,
        .started_unix_ns = unix_ns,
        .program = program_invocation_short_name,
        .command = command,
        .host = host,
        .process = (uint64_t)getpid(),
        .version = RSC_VERSION,
        .interval_ns = profiler->journal->interval_ns,
        .ops_level = profiler->domains[RSCI_DOMAIN_OPS].logged,
        .bgwork_level = profiler->domains[RSCI_DOMAIN_BGWORK].logged,
        .network_level = profiler->domains[RSCI_DOMAIN_NETWORK].logged,
        .barrier_level = profiler->domains[RSCI_DOMAIN_BARRIER].logged,
    };
    rsci_journal_add(profiler->journal, RSCI_RECORD_RUN, &record);
}

void rsci_preamble_add(rsc_profiler *profiler, const rsc_options *options)
{
    int64_t now = (int64_t)rsci_now(profiler);
    add_run(profiler, now);
    add_schema(profiler->journal, now);
    for (size_t at = 0; at < options->meta.size;) {
        const char *key = options->meta.data + at;
        const char *value = key + strlen(key) + 1;
        rsci_journal_add(profiler->journal, RSCI_RECORD_META,
                         &(struct rsci_meta_record){now, key, value});
        at += strlen(key) + strlen(value) + 2;
    }
}
