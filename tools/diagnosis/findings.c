#include "tools/diagnosis/findings.h"

#include <math.h>
#include <stdlib.h>

#include "tools/diagnosis/folding.h"
#include "tools/load/figures.h"

#define LARGE 2.5 /* times the least share */

#define AS_NAME(NAME, name) name,

const char *rsci_finding_kind_name(const struct rsci_finding *finding)
{
    static const char *const names[] = {RSCI_FINDING_KINDS(AS_NAME)};
    return names[finding->kind];
}

const char *rsci_finding_cause_name(const struct rsci_finding *finding)
{
    static const char *const names[] = {RSCI_CAUSES(AS_NAME)};
    return finding->kind == RSCI_FINDING_HOG ? finding->what : names[finding->cause];
}

const struct rsci_barrier_account *rsci_finding_barrier(const struct rsci_finding *finding)
{
    return finding->load.arriver ? finding->load.arriver->barrier : finding->barrier;
}

bool rsci_is_worth_finding(const struct rsci_diagnosis *diagnosis, double cost_ns)
{
    return cost_ns > 0 && cost_ns >= diagnosis->least_share * diagnosis->run_ns;
}

bool rsci_is_large(const struct rsci_diagnosis *diagnosis, double cost_ns)
{
    return rsci_is_worth_finding(diagnosis, cost_ns / LARGE);
}

int64_t rsci_known_until(const struct rsci_run *run, const struct rsci_node_log *log)
{
    return log->audited && log->audit.final ? run->end : rsci_node_job_time(log, log->latest);
}

static uint64_t common_slots(const struct rsci_run *run, const struct rsci_axis *axis)
{
    int64_t until = run->end;
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (log)
            until = RSCI_MIN(until, rsci_known_until(run, log));
    }
    return until < run->end ? RSCI_ALL_SLOTS & ~rsci_axis_slots(axis, until, run->end)
                            : RSCI_ALL_SLOTS;
}

struct rsci_finding *rsci_finding_add(struct rsci_diagnosis *diagnosis, struct rsci_finding finding,
                                      double cost_ns)
{
    struct rsci_table *findings = &diagnosis->findings;
    struct rsci_finding *row =
        rsci_is_worth_finding(diagnosis, cost_ns)
            ? rsci_table_row(findings, RSCI_KEY(findings->count), sizeof *row)
            : NULL;
    if (!row)
        return NULL;
    *row = finding;
    row->cost_ns = (uint64_t)fmin(cost_ns, diagnosis->run_ns);
    if (finding.span.start == finding.span.end)
        row->span = rsci_slots_extent(&diagnosis->report->axis, RSCI_ALL_SLOTS);
    if (finding.node != RSCI_NO_NODE)
        rsci_node_list_add(&row->nodes, finding.node);
    return row;
}

void rsci_finding_fini(struct rsci_finding *finding)
{
    rsci_node_list_fini(&finding->nodes);
    rsci_node_list_fini(&finding->senders);
}

/* ---- What explains what ---- */

/* How near to the root of a trouble a finding is. One explains only those that are further. */
enum depth {
    SYMPTOM,
    STALL,    /* of messages, for want of a core */
    SHORTAGE, /* of cores */
    DELAY,
    ROOT,
};

static enum depth depth_of(const struct rsci_finding *finding)
{
    switch (finding->kind) {
    case RSCI_FINDING_HOG:
        return ROOT;
    case RSCI_FINDING_CONGESTION:
    case RSCI_FINDING_STARVED:
        return DELAY;
    case RSCI_FINDING_DESCHEDULED:
        if (finding->cause == RSCI_CAUSE_PAUSED)
            return ROOT;
        return finding->delay.target ? STALL : SHORTAGE;
    default:
        return finding->cause == RSCI_CAUSE_TASK ? DELAY : SYMPTOM;
    }
}

/* A node that is late for no reason of its own may be waiting for any node that is in trouble. */
static bool explains(const struct rsci_finding *cause, const struct rsci_finding *effect)
{
    if (effect->cause == RSCI_CAUSE_TASK || depth_of(cause) <= depth_of(effect))
        return false;
    if (effect->kind == RSCI_FINDING_CONGESTION && effect->cause != RSCI_CAUSE_UNKNOWN)
        return false;
    if (cause->node == effect->node && cause->node != RSCI_NO_NODE)
        return true;
    if (depth_of(effect) == SYMPTOM)
        return cause->kind != RSCI_FINDING_IMBALANCE && 2 * cause->cost_ns >= effect->cost_ns;
    return cause->node == RSCI_NO_NODE && (effect->rank > 0 || depth_of(effect) == STALL);
}

/* Only the worst are tried, so that the work stays linear in a job where every node has one. */
static struct rsci_finding *explanation_of(const struct rsci_table *findings,
                                           struct rsci_finding *own, struct rsci_finding *of_all,
                                           const struct rsci_finding *effect)
{
    const size_t most_tried = 16;
    if (own && explains(own, effect))
        return own;
    for (size_t i = 0; i < RSCI_MIN(findings->count, most_tried); i++) {
        struct rsci_finding *cause = rsci_table_at(findings, i);
        if (explains(cause, effect))
            return cause;
    }
    return of_all && explains(of_all, effect) ? of_all : NULL;
}

/* A job that is short of cores everywhere says more about its launch than about itself, and waiting
 * with no culprit says less than any finding that has one. */
static uint64_t rank_of(const struct rsci_finding *finding)
{
    if (finding->cause == RSCI_CAUSE_CROWDED && finding->node == RSCI_NO_NODE)
        return 0;
    return finding->barrier ? 1 : finding->cost_ns + 1;
}

static void arrange(struct rsci_diagnosis *diagnosis)
{
    struct rsci_table *findings = &diagnosis->findings;
    for (size_t i = 0; i < findings->count; i++) {
        struct rsci_finding *finding = rsci_table_at(findings, i);
        finding->rank = rank_of(finding);
        rsci_node_list_sort(&finding->nodes);
        rsci_node_list_sort(&finding->senders);
    }
    /* The deepest finding of each node, and after those of the whole job. */
    uint32_t all = diagnosis->report->run->node_count;
    struct rsci_finding **roots = rsci_allocate((all + 1) * sizeof(struct rsci_finding *));
    rsci_table_rank(findings, offsetof(struct rsci_finding, rank));
    for (size_t i = 0; i < findings->count; i++) {
        struct rsci_finding *finding = rsci_table_at(findings, i);
        struct rsci_finding **root = &roots[RSCI_MIN(finding->node, all)];
        if (!*root || depth_of(finding) > depth_of(*root))
            *root = finding;
    }
    for (size_t i = 0; i < findings->count; i++) {
        struct rsci_finding *finding = rsci_table_at(findings, i);
        finding->explained_by =
            explanation_of(findings, roots[RSCI_MIN(finding->node, all)], roots[all], finding);
    }
    free(roots);

    /* A cause is as bad as the worst that it leads to. */
    for (size_t i = 0; i < findings->count; i++) {
        struct rsci_finding *finding = rsci_table_at(findings, i);
        while (finding->explained_by && finding->explained_by->explained_by)
            finding->explained_by = finding->explained_by->explained_by;
        if (finding->explained_by && finding->explained_by->rank > 0)
            rsci_keep_largest(&finding->explained_by->rank, finding->rank);
    }
    rsci_table_rank(findings, offsetof(struct rsci_finding, rank));
    for (size_t i = findings->count; i-- > 0;) {
        struct rsci_finding *finding = rsci_table_at(findings, i);
        struct rsci_finding **list =
            finding->explained_by ? &finding->explained_by->explains : &diagnosis->worst;
        finding->next = *list;
        *list = finding;
    }
}

void rsci_diagnosis_init(struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                         const struct rsci_run_report *report, double least_share)
{
    rsci_diagnosis_init_with_ratios(diagnosis, run, report, least_share, &rsci_default_ratios);
}

void rsci_diagnosis_init_with_ratios(struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                     const struct rsci_run_report *report, double least_share,
                                     const struct rsci_ratios *ratios)
{
    *diagnosis = (struct rsci_diagnosis){
        .report = report,
        .least_share = least_share,
        .ratios = *ratios,
        .run_ns = (double)(report->axis.end - report->axis.start),
        .common_slots = common_slots(run, &report->axis),
        .findings = RSCI_TABLE("findings", &run->damage),
        .hogs = RSCI_TABLE("hogs", &run->damage),
    };
    rsci_find_hogs(diagnosis, run);
    rsci_find_delays(diagnosis, run);
    rsci_find_bottlenecks(diagnosis);
    rsci_fold_onto_job(diagnosis);
    rsci_find_pauses(diagnosis);
    rsci_find_late_nodes(diagnosis);
    rsci_name_origins(diagnosis, run);
    rsci_find_crowding(diagnosis);
    arrange(diagnosis);
}

void rsci_diagnosis_fini(struct rsci_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->findings.count; i++)
        rsci_finding_fini(rsci_table_at(&diagnosis->findings, i));
    rsci_table_fini(&diagnosis->findings);
    rsci_table_fini(&diagnosis->hogs);
}
