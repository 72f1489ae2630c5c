/* The rules for threads that could not get to their work: for a hog, or for want of a core. */
#include <math.h>

#include "tools/diagnosis/findings.h"
#include "tools/diagnosis/ranking.h"

#define NEARLY_WHOLE 0.9 /* of the run */
#define FAR_MORE_THAN_OTHERS 2

/* Reads the node's log again, since keeping every node's items over time would take too much. */
static struct rsci_hog hog_of(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                              const struct rsci_node_activity *node)
{
    const struct rsci_axis *axis = &diagnosis->report->axis;
    struct rsci_table items = RSCI_TABLE("work items of one node", &run->damage);
    struct rsci_totals totals;
    rsci_totals_read(&totals, run, axis, rsci_run_node(run, node->node), rsci_note_item_time,
                     &items);
    rsci_totals_fini(&totals);
    struct rsci_hog hog =
        rsci_worst_hog(&items, axis, node->workers, diagnosis->ratios.of[RSCI_RATIO_HOG]);
    rsci_table_fini(&items);
    return hog;
}

void rsci_find_hogs(struct rsci_diagnosis *diagnosis, struct rsci_run *run)
{
    const struct rsci_table *nodes = &diagnosis->report->activity.nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct rsci_node_activity *node = rsci_table_at(nodes, i);
        struct rsci_hog *hog =
            rsci_is_worth_finding(diagnosis, node->hog.cost_ns)
                ? rsci_table_row(&diagnosis->hogs, RSCI_KEY(node->node), sizeof *hog)
                : NULL;
        if (!hog)
            continue;
        *hog = hog_of(diagnosis, run, node);
        struct rsci_extent span = rsci_slots_extent(&diagnosis->report->axis, hog->slots);
        rsci_finding_add(diagnosis,
                         (struct rsci_finding){.kind = RSCI_FINDING_HOG,
                                               .node = node->node,
                                               .what = hog->name,
                                               .span = span,
                                               .hog = hog},
                         hog->cost_ns);
    }
}

void rsci_find_pauses(struct rsci_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const struct rsci_finding *finding = rsci_table_at(&diagnosis->findings, i);
        if (finding->cause == RSCI_CAUSE_PAUSED)
            return;
    }
    const struct rsci_table *nodes = &diagnosis->report->activity.nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct rsci_node_activity *node = rsci_table_at(nodes, i);
        rsci_finding_add(diagnosis,
                         (struct rsci_finding){.kind = RSCI_FINDING_DESCHEDULED,
                                               .cause = RSCI_CAUSE_PAUSED,
                                               .node = node->node,
                                               .span = {node->paused_from, node->paused_until}},
                         node->paused_ns);
    }
}

static bool is_comparable(const struct rsci_diagnosis *diagnosis,
                          const struct rsci_node_activity *node)
{
    return node->workers + node->processors > 0 &&
           rsci_known_ns(diagnosis->report->run, node->node) >= NEARLY_WHOLE * diagnosis->run_ns;
}

/* Any thread that wakes often loses a little. Only a large loss means that cores are lacking. */
static struct rsci_finding *add_crowding(struct rsci_diagnosis *diagnosis, uint32_t node,
                                         double cost_ns)
{
    const struct rsci_finding finding = {
        .kind = RSCI_FINDING_DESCHEDULED, .cause = RSCI_CAUSE_CROWDED, .node = node};
    return rsci_is_large(diagnosis, cost_ns) ? rsci_finding_add(diagnosis, finding, cost_ns) : NULL;
}

void rsci_find_crowding(struct rsci_diagnosis *diagnosis)
{
    const struct rsci_table *nodes = &diagnosis->report->activity.nodes;
    struct rsci_ranking losses = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        const struct rsci_node_activity *node = rsci_table_at(nodes, i);
        if (is_comparable(diagnosis, node))
            rsci_ranking_add(&losses, node->descheduled_ns);
    }
    rsci_ranking_sort(&losses);
    double usual_ns = 0;
    struct rsci_node_list crowded = {0};
    for (size_t i = 0; i < nodes->count; i++) {
        const struct rsci_node_activity *node = rsci_table_at(nodes, i);
        if (!is_comparable(diagnosis, node))
            continue;
        double others_ns = rsci_median_of_others(&losses, node->descheduled_ns);
        if (rsci_is_large(diagnosis, node->descheduled_ns))
            rsci_node_list_add(&crowded, node->node);
        if (others_ns < 0) /* with no peer, nothing says that it is the only one */
            usual_ns = node->descheduled_ns;
        else if (node->descheduled_ns >= FAR_MORE_THAN_OTHERS * others_ns)
            add_crowding(diagnosis, node->node, node->descheduled_ns);
        else
            usual_ns = fmax(usual_ns, fmin(others_ns, node->descheduled_ns));
    }
    struct rsci_finding *of_job = add_crowding(diagnosis, RSCI_NO_NODE, usual_ns);
    if (of_job)
        rsci_node_list_add_all(&of_job->nodes, &crowded);
    rsci_node_list_fini(&crowded);
    rsci_ranking_fini(&losses);
}
