#include "tools/diagnosis/handlers.h"

#include <math.h>

#include "base/counter.h"
#include "tools/diagnosis/ranking.h"
#include "tools/load/figures.h"

#define MORE_THAN_USUAL 1.1 /* over the whole run, of which a flood may be a small part */
#define CLEARLY_SLOWER 1.25

/* Negative if no other node's is known. */
static double inflow_ratio(const struct rsci_diagnosis *diagnosis, uint32_t node, size_t offset,
                           uint64_t slots)
{
    slots &= rsci_comparable_slots(&diagnosis->reach, node);
    if (!rsci_is_ranked(diagnosis, node, RSC_DOMAIN_NETWORK, slots))
        return -1;
    const struct rsci_node_activity *activity =
        rsci_activity_of(&diagnosis->report->activity, node);
    struct rsci_ranking inflows = rsci_ranking_of(diagnosis, offset, RSC_DOMAIN_NETWORK, slots);
    double own = rsci_slots_sum((const void *)((const char *)activity + offset), slots);
    double usual = rsci_median_of_others(&inflows, own);
    rsci_ranking_fini(&inflows);
    return usual < 0 ? -1 : own / fmax(usual, 1);
}

/* Returns how often the other nodes ran it. */
static uint64_t compare_handlers(const struct rsci_run_report *report, struct rsci_finding *finding)
{
    struct rsci_node_kind own =
        rsci_activity_kind(&report->activity, finding->node, RSC_KIND_MESSAGE, finding->what);
    finding->delay.handler = own;
    finding->delay.handler_ns = rsci_mean(own.busy_ns, own.count);
    uint64_t elsewhere = 0;
    for (size_t i = 0; i < report->workers.steps.count; i++) {
        const struct rsci_kind_cost *all = rsci_table_at(&report->workers.steps, i);
        if (all->name != finding->what || all->kind_class != RSC_KIND_MESSAGE)
            continue;
        elsewhere = rsci_excess(all->count, own.count);
        finding->delay.usual_handler_ns =
            rsci_mean(rsci_excess(all->busy_ns, own.busy_ns), elsewhere);
    }
    return elsewhere;
}

/* Many small messages of other kinds, such as a barrier's owner gets, are not what kept it busy. */
static double inflow_of(const struct rsci_diagnosis *diagnosis, uint64_t slots,
                        const struct rsci_finding *finding, uint64_t runs_elsewhere)
{
    uint32_t node = finding->node;
    double bytes =
        inflow_ratio(diagnosis, node, offsetof(struct rsci_node_activity, bytes_in), slots);
    double others = rsci_other_logs(&diagnosis->reach, diagnosis->report->run, node);
    if ((double)finding->delay.handler.count * others < MORE_THAN_USUAL * (double)runs_elsewhere)
        return bytes;
    return fmax(bytes, inflow_ratio(diagnosis, node,
                                    offsetof(struct rsci_node_activity, messages_in), slots));
}

void rsci_blame_handlers(const struct rsci_diagnosis *diagnosis, uint64_t slots,
                         const struct rsci_occupation *occupation, struct rsci_finding *finding)
{
    struct rsci_delay_evidence *delay = &finding->delay;
    delay->is_in_handlers = true;
    uint64_t runs_elsewhere = compare_handlers(diagnosis->report, finding);
    /* A lone client of a lone server gives nothing to compare with. */
    if ((delay->target && delay->target->sources > 1) || delay->usual_handler_ns > 0)
        delay->inflow = inflow_of(diagnosis, slots, finding, runs_elsewhere);
    double slowness =
        delay->usual_handler_ns ? (double)delay->handler_ns / (double)delay->usual_handler_ns : 1;
    bool is_incast =
        delay->inflow >= diagnosis->ratios.of[RSCI_RATIO_INFLOW] && delay->inflow > slowness;
    if (is_incast)
        finding->cause = RSCI_CAUSE_INCAST;
    else if (delay->inflow >= 0 || slowness >= diagnosis->ratios.of[RSCI_RATIO_HANDLERS])
        finding->cause = RSCI_CAUSE_RECEIVER;
    /* The whole run's mean is exact, but would hide a trouble that passed. */
    double then_ns =
        fmin(round(occupation->handler_ns), (double)RSCI_MIN(delay->handler.longest_ns, INT64_MAX));
    if (occupation->handler == finding->what &&
        then_ns > CLEARLY_SLOWER * (double)delay->handler_ns)
        delay->handler_ns = (uint64_t)then_ns;
}
