/* Names what a late arrival came behind. An arrival has only handles; from level sampled on, the
 * record of the operation that one stands for may be in some node's log. */
#include "tools/diagnosis/findings.h"
#include "tools/load/figures.h"

struct search {
    struct rsci_run *run;
    const struct rsci_node_log *log;
    struct rsci_table origins; /* of struct rsci_origin, by handle */
};

static void note_operation(void *context, const struct rsci_record *record)
{
    const struct search *search = context;
    if (record->type != RSCI_RECORD_OPERATION)
        return;
    struct rsci_origin *origin =
        rsci_table_find(&search->origins, RSCI_KEY(record->operation.finish));
    if (origin)
        *origin = (struct rsci_origin){
            .name = rsci_run_kind(search->run, search->log->node, record->operation.kind).name,
            .node = search->log->node};
}

static void search_log(struct search *search, int64_t since)
{
    const struct rsci_node_log *log = search->log;
    const struct rsci_chunk_place *chunks =
        RSCI_BUFFER_ITEMS(&log->chunks, struct rsci_chunk_place);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place); i++) {
        if (rsci_node_job_time(log, chunks[i].latest) >= since)
            rsci_run_read(search->run, log, i, 1, note_operation, search);
    }
}

uint64_t rsci_origin_handle(const struct rsci_barrier_late_record *late)
{
    return late->precondition ? late->precondition : late->operation;
}

void rsci_name_origins(struct rsci_diagnosis *diagnosis, struct rsci_run *run)
{
    struct search search = {run, .origins = RSCI_TABLE("late arrivals to name", &run->damage)};
    int64_t since = run->end; /* an operation that ended before the others came held up nobody */
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const struct rsci_finding *finding = rsci_table_at(&diagnosis->findings, i);
        if (finding->cause != RSCI_CAUSE_EVENT)
            continue;
        const struct rsci_barrier_late_record *late = &finding->load.arriver->late;
        rsci_table_row(&search.origins, RSCI_KEY(rsci_origin_handle(late)),
                       sizeof(struct rsci_origin));
        since = RSCI_MIN(since, rsci_bounded_time(late->arrived) -
                                    (int64_t)RSCI_MIN(late->longest_lead_ns, RSCI_FARTHEST_NS));
    }
    for (uint32_t node = 0; search.origins.count > 0 && node < run->node_count; node++) {
        search.log = rsci_run_node(run, node);
        if (search.log && search.log->levels[RSC_DOMAIN_OPS] >= RSC_LEVEL_SAMPLED)
            search_log(&search, since);
    }
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        struct rsci_finding *finding = rsci_table_at(&diagnosis->findings, i);
        if (finding->cause != RSCI_CAUSE_EVENT)
            continue;
        const struct rsci_origin *origin = rsci_table_find(
            &search.origins, RSCI_KEY(rsci_origin_handle(&finding->load.arriver->late)));
        finding->load.origin = origin ? *origin : (struct rsci_origin){0};
        finding->load.origin.is_traced =
            rsci_run_nodes_at(run, RSC_DOMAIN_OPS, RSC_LEVEL_TRACE) == run->nodes_read;
        finding->what = finding->load.origin.name;
    }
    rsci_table_fini(&search.origins);
}
