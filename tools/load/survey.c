#include "tools/load/survey.h"

#include <stdlib.h>
#include <string.h>

#include "tools/load/causality.h"
#include "tools/load/figures.h"
#include "tools/load/memory.h"

struct survey {
    struct rsci_run *run;
    struct rsci_node_log *log;
};

static struct rsci_node_log *log_of(struct rsci_run *run, uint32_t node)
{
    for (; run->node_count <= node; run->node_count++) {
        struct rsci_node_log *log = rsci_array_add(&run->nodes, sizeof *log);
        *log = (struct rsci_node_log){.node = run->node_count,
                                      .clock_error_ns = RSCI_ABSENT,
                                      .earliest = RSCI_FARTHEST_NS,
                                      .latest = -RSCI_FARTHEST_NS};
    }
    return &RSCI_BUFFER_ITEMS(&run->nodes, struct rsci_node_log)[node];
}

static void index_file(struct rsci_run *run, const char *path)
{
    struct rsci_log_file file;
    if (!rsci_log_file_open(&file, path, &run->damage))
        return;
    while (rsci_log_file_next(&file, &run->damage)) {
        const struct rsci_chunk_header *header = &file.header;
        if (header->run_id != run->catalog.run_id)
            continue;
        struct rsci_chunk_place *place =
            rsci_array_add(&log_of(run, header->node)->chunks, sizeof *place);
        *place = (struct rsci_chunk_place){path, file.offset, rsci_bounded_time(header->earliest),
                                           rsci_bounded_time(header->latest), header->sequence};
    }
    rsci_log_file_close(&file);
}

static void note_run(struct rsci_run *run, struct rsci_node_log *log,
                     const struct rsci_run_record *record)
{
    log->host = rsci_table_intern(&run->texts, record->host);
    log->interval_ns = RSCI_MIN(record->interval_ns, (uint64_t)RSCI_FARTHEST_NS);
    log->levels[RSC_DOMAIN_OPS] = record->ops_level;
    log->levels[RSC_DOMAIN_BGWORK] = record->bgwork_level;
    log->levels[RSC_DOMAIN_NETWORK] = record->network_level;
    log->levels[RSC_DOMAIN_BARRIER] = record->barrier_level;
    if (run->program)
        return;
    run->program = rsci_table_intern(&run->texts, record->program);
    run->command = rsci_table_intern(&run->texts, record->command);
    run->version = rsci_table_intern(&run->texts, record->version);
    run->started_unix_ns = record->started_unix_ns;
    if (record->nodes <= RSC_MAX_NODES)
        run->node_count = RSCI_MAX(run->node_count, (uint32_t)record->nodes);
    else
        rsci_damage_add(&run->damage, RSCI_DAMAGE_LIMIT, log->node, NULL,
                        "the run claims %" PRIu64 " nodes, and there can be at most %d",
                        record->nodes, RSC_MAX_NODES);
}

/* A level may be repeated. Until it first changes, the highest is the present one. */
static void note_level(struct rsci_node_log *log, const struct rsci_level_record *record)
{
    if (!log->host || record->domain >= RSCI_DOMAINS)
        return;
    log->level_changed[record->domain] |= record->level != log->levels[record->domain];
    rsci_keep_largest(&log->levels[record->domain], record->level);
}

static void note_meta(struct rsci_run *run, uint32_t node, const struct rsci_meta_record *record)
{
    const char *key = rsci_table_intern(&run->texts, record->key);
    struct rsci_meta_pair *pair =
        rsci_table_row(&run->meta, RSCI_KEY((uintptr_t)key), sizeof *pair);
    if (pair && (!pair->key || pair->node == node))
        *pair = (struct rsci_meta_pair){key, rsci_table_intern(&run->texts, record->value), node};
}

static void note_clock(struct rsci_run *run, struct rsci_node_log *log,
                       const struct rsci_clock_record *record)
{
    if (record->error_ns >= 0)
        log->clock_error_ns = RSCI_MAX(log->clock_error_ns, record->error_ns);
    rsci_node_clock_note(&log->clock, record, &run->corrections);
}

static void note_kind(struct rsci_run *run, uint32_t node, const struct rsci_kind_record *record)
{
    struct rsci_logged_kind *kind =
        rsci_table_row(&run->kinds, RSCI_KEY(node, record->id), sizeof *kind);
    if (kind)
        *kind = (struct rsci_logged_kind){rsci_table_intern(&run->texts, record->name),
                                          record->kind_class, record->inside};
}

static void note_record(void *context, const struct rsci_record *record)
{
    struct rsci_run *run = ((struct survey *)context)->run;
    struct rsci_node_log *log = ((struct survey *)context)->log;
    int64_t time = rsci_bounded_time(record->time);
    log->earliest = RSCI_MIN(log->earliest, time);
    log->latest = RSCI_MAX(log->latest, time);
    switch (record->type) {
    case RSCI_RECORD_RUN:
        note_run(run, log, &record->run);
        break;
    case RSCI_RECORD_LEVEL:
        note_level(log, &record->level);
        break;
    case RSCI_RECORD_META:
        note_meta(run, log->node, &record->meta);
        break;
    case RSCI_RECORD_CLOCK:
        note_clock(run, log, &record->clock);
        break;
    case RSCI_RECORD_KIND:
        note_kind(run, log->node, &record->kind);
        break;
    case RSCI_RECORD_AUDIT:
        log->audit = record->audit;
        log->audited = true;
        break;
    case RSCI_RECORD_GAP:
        rsci_accumulate(&log->records_in_gaps, record->gap.records);
        break;
    default:
        run->receipts_moved += rsci_causality_note(run, log, record);
        break;
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct rsci_chunk_place *a = left;
    const struct rsci_chunk_place *b = right;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    int order = strcmp(a->path, b->path);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static void list_gap(struct rsci_run *run, uint32_t node, const struct rsci_chunk_place *next,
                     uint64_t first)
{
    if (first + 1 == next->sequence)
        rsci_damage_add(&run->damage, RSCI_DAMAGE_GAP, node, next->path,
                        "chunk %" PRIu64 " is missing", first);
    else
        rsci_damage_add(&run->damage, RSCI_DAMAGE_GAP, node, next->path,
                        "chunks %" PRIu64 " to %" PRIu32 " are missing", first, next->sequence - 1);
}

/* Keeps the first sound copy of each chunk, so that two damaged copies of a log mend each other. */
static void check_chunks(struct rsci_run *run, struct rsci_node_log *log)
{
    struct rsci_chunk_place *chunks = RSCI_BUFFER_ITEMS(&log->chunks, struct rsci_chunk_place);
    size_t count = RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place);
    qsort(chunks, count, sizeof *chunks, compare_places);

    struct survey survey = {run, log};
    struct rsci_log_file file = {0};
    uint64_t expected = 0;
    size_t kept = 0;
    size_t copies = 0;
    const char *copy = NULL;
    for (size_t i = 0; i < count; i++) {
        struct rsci_chunk_place chunk = chunks[i];
        rsci_progress_step(&run->progress);
        if (chunk.sequence > expected)
            list_gap(run, log->node, &chunk, expected);
        expected = (uint64_t)chunk.sequence + 1;
        if (kept > 0 && chunks[kept - 1].sequence == chunk.sequence) {
            copies++;
            copy = chunk.path;
        } else if (rsci_log_file_switch(&file, chunk.path) &&
                   rsci_log_file_decode(&file, chunk.offset, note_record, &survey,
                                        &run->unknown_records)) {
            chunks[kept++] = chunk;
        } else {
            rsci_damage_add(&run->damage, RSCI_DAMAGE_CORRUPT, log->node, chunk.path,
                            "the chunk at byte %" PRIu64 " is damaged", chunk.offset);
        }
    }
    rsci_log_file_close(&file);
    if (copies > 0)
        rsci_damage_add(&run->damage, RSCI_DAMAGE_DUPLICATE, log->node, copy,
                        "repeats node %" PRIu32 "'s log, which is counted once", log->node);
    run->lost_chunks |= kept < expected;
    log->chunks.size = kept * sizeof *chunks;
}

static void survey_node(struct rsci_run *run, struct rsci_node_log *log)
{
    if (log->chunks.size > 0)
        check_chunks(run, log);
    if (log->chunks.size == 0)
        return;
    run->nodes_read++;
    rsci_accumulate(&run->clock_steps, log->clock.steps);
    if (!log->audit.final) {
        run->nodes_unfinished++;
        rsci_damage_add(&run->damage, RSCI_DAMAGE_UNFINISHED, log->node, NULL,
                        "node %" PRIu32 "'s log has no end: the node is still running, was killed, "
                        "or the end was lost",
                        log->node);
    }
}

static void list_missing_nodes(struct rsci_run *run)
{
    uint32_t missing = run->node_count - run->nodes_read;
    uint32_t first = 0;
    while (rsci_run_node(run, first))
        first++;
    if (missing == 1)
        rsci_damage_add(&run->damage, RSCI_DAMAGE_MISSING, first, NULL,
                        "there is no log of node %" PRIu32, first);
    else if (missing > 1)
        rsci_damage_add(&run->damage, RSCI_DAMAGE_MISSING, RSCI_NO_NODE, NULL,
                        "there is no log of node %" PRIu32 ", nor of %" PRIu32 " more", first,
                        missing - 1);
}

static void find_extent(struct rsci_run *run)
{
    run->start = INT64_MAX;
    run->end = INT64_MIN;
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (log && log->earliest <= log->latest) {
            run->start = RSCI_MIN(run->start, rsci_node_job_time(log, log->earliest));
            run->end = RSCI_MAX(run->end, rsci_node_job_time(log, log->latest));
        }
    }
    if (run->start > run->end)
        run->start = run->end = 0;
}

void rsci_survey(struct rsci_run *run)
{
    const struct rsci_catalog_file *files =
        RSCI_BUFFER_ITEMS(&run->catalog.files, struct rsci_catalog_file);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&run->catalog.files, struct rsci_catalog_file); i++) {
        if (files[i].holds != RSCI_HOLDS_OTHER_RUN)
            index_file(run, files[i].path);
    }
    rsci_progress_begin(&run->progress, "Checking", rsci_run_chunks(run));
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&run->nodes, struct rsci_node_log); i++)
        survey_node(run, &RSCI_BUFFER_ITEMS(&run->nodes, struct rsci_node_log)[i]);
    rsci_causality_settle(run);
    rsci_progress_end(&run->progress);
    find_extent(run);
    list_missing_nodes(run);
}
