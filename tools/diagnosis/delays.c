/* The rules for messages that were held up. An episode says only that they were; what the workers
 * at either end were doing meanwhile says why. */
#include <math.h>
#include <stdlib.h>

#include "base/counter.h"
#include "tools/diagnosis/findings.h"
#include "tools/diagnosis/occupation.h"
#include "tools/diagnosis/ranking.h"
#include "tools/load/figures.h"

#define HALF 0.5 /* of a worker, or of the time */
#define FAR_MORE_INFLOW 3
#define NEARLY_ALL 0.9

enum {
    FEWEST_BINS_FOR_LINK = 5
};

/* A node as the target of episodes, and as their source. */
struct end {
    const struct rsci_congested_target *target;
    struct rsci_spans inbound;
    struct rsci_finding as_target;
    bool is_finding;
    bool is_idle_target;
    double stalled_ns; /* of the episodes towards it, those whose source stalled */
    double link_ns;    /* and those whose source did not */
    double link_ns_as_source;

    struct rsci_spans outbound; /* towards idle targets */
    struct rsci_finding as_source;
    bool is_known_source;
    bool stalls_sends;
};

/* Whether the workers could not get to the network, and if so why. */
static bool find_stall(const struct rsci_occupation *occupation, struct rsci_finding *finding)
{
    double idle = occupation->workers - occupation->in_handlers - occupation->in_other_items -
                  occupation->descheduled;
    double working = occupation->in_handlers + occupation->in_other_items;
    finding->kind = RSCI_FINDING_DESCHEDULED;
    if (occupation->paused >= HALF) {
        finding->cause = RSCI_CAUSE_PAUSED;
    } else if (idle < HALF && working >= occupation->descheduled) {
        finding->kind = RSCI_FINDING_STARVED;
        finding->what = occupation->in_handlers > occupation->in_other_items ? occupation->handler
                                                                             : occupation->item;
    } else if (occupation->descheduled >= HALF) {
        finding->cause = RSCI_CAUSE_CROWDED;
    } else {
        return false;
    }
    return true;
}

static double inflow_ratio(const struct rsci_diagnosis *diagnosis, uint32_t node, size_t offset,
                           uint64_t slots)
{
    const struct rsci_run_report *report = diagnosis->report;
    const struct rsci_node_activity *activity = rsci_activity_of(&report->activity, node);
    if (!activity)
        return 0;
    struct rsci_ranking inflows =
        rsci_ranking_of(report->run, &report->activity, offset, slots, false);
    double own = rsci_slots_sum((const void *)((const char *)activity + offset), slots);
    double usual = rsci_median_of_others(&inflows, own);
    rsci_ranking_fini(&inflows);
    return usual < 0 ? 0 : own / fmax(usual, 1);
}

static void compare_handlers(const struct rsci_run_report *report, struct rsci_finding *finding)
{
    struct rsci_node_kind own =
        rsci_activity_kind(&report->activity, finding->node, RSC_KIND_MESSAGE, finding->what);
    finding->delay.handler_ns = rsci_mean(own.busy_ns, own.count);
    for (size_t i = 0; i < report->workers.steps.count; i++) {
        const struct rsci_kind_cost *all = rsci_table_at(&report->workers.steps, i);
        if (all->name == finding->what && all->kind_class == RSC_KIND_MESSAGE)
            finding->delay.usual_handler_ns = rsci_mean(rsci_excess(all->busy_ns, own.busy_ns),
                                                        rsci_excess(all->count, own.count));
    }
}

/* Its handlers could not keep up: because each was slow, or because so many came. */
static void blame_handlers(const struct rsci_diagnosis *diagnosis, struct end *end,
                           const char *handler)
{
    struct rsci_finding *finding = &end->as_target;
    struct rsci_delay_evidence *delay = &finding->delay;
    finding->what = handler;
    compare_handlers(diagnosis->report, finding);
    /* A lone client of a lone server gives nothing to compare with. */
    if (end->target->sources > 1 || delay->usual_handler_ns > 0)
        delay->inflow =
            fmax(inflow_ratio(diagnosis, finding->node,
                              offsetof(struct rsci_node_activity, messages_in), end->inbound.slots),
                 inflow_ratio(diagnosis, finding->node,
                              offsetof(struct rsci_node_activity, bytes_in), end->inbound.slots));
    double slowness =
        delay->usual_handler_ns ? (double)delay->handler_ns / (double)delay->usual_handler_ns : 1;
    bool is_incast = delay->inflow >= FAR_MORE_INFLOW && delay->inflow > slowness;
    finding->cause = is_incast ? RSCI_CAUSE_INCAST : RSCI_CAUSE_RECEIVER;
}

/* One sender's messages are handled one at a time, so half a worker in handlers is a busy receiver.
 * A handler that loses its core now and then is still the slow part, if it runs more than it waits.
 */
static void judge_target(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                         struct end *end)
{
    uint32_t node = (uint32_t)end->target->node;
    struct rsci_occupation occupation =
        rsci_occupation_of(run, diagnosis->report, node, &end->inbound);
    const struct rsci_finding congestion = {.kind = RSCI_FINDING_CONGESTION,
                                            .node = node,
                                            .what = end->target->kinds ? end->target->kinds->name
                                                                       : NULL,
                                            .delay = {.target = end->target, .targets = 1}};
    struct rsci_finding stall = congestion;
    end->as_target = congestion;
    if (!occupation.is_known)
        return;
    bool handlers_lead = occupation.in_handlers >= occupation.descheduled &&
                         occupation.in_handlers >= occupation.in_other_items &&
                         occupation.in_handlers + occupation.descheduled >= HALF;
    if (occupation.paused < HALF && (handlers_lead || occupation.in_handlers >= HALF)) {
        blame_handlers(diagnosis, end, occupation.handler);
    } else if (find_stall(&occupation, &stall)) {
        end->as_target = stall;
        if (stall.kind == RSCI_FINDING_STARVED)
            end->as_target.cause = RSCI_CAUSE_RECEIVING;
    } else {
        end->is_idle_target = true;
    }
}

static void judge_source(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                         uint32_t node, struct end *end)
{
    rsci_spans_join(&end->outbound, &diagnosis->report->axis);
    struct rsci_occupation occupation =
        rsci_occupation_of(run, diagnosis->report, node, &end->outbound);
    end->as_source.node = node;
    end->is_known_source = occupation.is_known;
    end->stalls_sends = occupation.is_known && find_stall(&occupation, &end->as_source);
    if (end->as_source.kind == RSCI_FINDING_STARVED)
        end->as_source.cause = RSCI_CAUSE_SENDING;
}

/* A damaged episode may name no node of the job. */
static bool has_idle_target(const struct end *ends, const struct rsci_run *run,
                            const struct rsci_congested_span *episode)
{
    return episode->target < run->node_count && ends[episode->target].is_idle_target;
}

/* Where the target was idle, the delay was the source's, or else the link's. */
static void judge_sources(struct rsci_diagnosis *diagnosis, struct rsci_run *run, struct end *ends)
{
    const struct rsci_table *episodes = &diagnosis->report->network.episodes;
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        if (has_idle_target(ends, run, episode))
            rsci_spans_add(&ends[episode->source].outbound, episode->start, episode->end);
    }
    for (uint32_t node = 0; node < run->node_count; node++) {
        if (ends[node].outbound.spans.size > 0)
            judge_source(diagnosis, run, node, &ends[node]);
    }
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        if (!has_idle_target(ends, run, episode))
            continue;
        struct end *target = &ends[episode->target];
        struct end *source = &ends[episode->source];
        if (source->stalls_sends) {
            target->stalled_ns += (double)episode->length_ns;
        } else if (source->is_known_source) {
            target->link_ns += (double)episode->length_ns;
            source->link_ns_as_source += (double)episode->length_ns;
        }
        if (!source->as_source.delay.target) /* episodes come longest first */
            source->as_source.delay = (struct rsci_delay_evidence){target->target, .targets = 1};
    }
}

/* The culprit's share of the bytes, and the other kind that waited longest. */
static void tell_kinds_apart(struct rsci_finding *finding)
{
    struct rsci_delay_evidence *delay = &finding->delay;
    for (const struct rsci_congested_kind *kind = delay->target->kinds; kind; kind = kind->next) {
        if (kind->name == finding->what)
            delay->culprit_share = rsci_share(kind->volume.bytes, delay->target->bytes);
        else if (kind->peak_age_ns > (delay->victim ? delay->victim->peak_age_ns : 0))
            delay->victim = kind;
    }
}

/* Returns false if the sources are to blame, or the episodes are too short to tell. */
static bool settle_target(const struct rsci_run *run, struct end *end)
{
    double all_ns = (double)end->target->length_ns;
    const struct rsci_node_log *log = rsci_run_node(run, (uint32_t)end->target->node);
    if (end->is_idle_target && end->stalled_ns >= HALF * all_ns)
        return false;
    /* An episode shorter than a bin hardly shows in the workers' time, so it proves no idleness. */
    if (end->is_idle_target && all_ns / (double)end->target->episodes < (double)log->interval_ns &&
        end->inbound.length_ns < FEWEST_BINS_FOR_LINK * (double)log->interval_ns)
        return false;
    if (end->is_idle_target && end->link_ns >= HALF * all_ns)
        end->as_target.cause = RSCI_CAUSE_LINK;
    tell_kinds_apart(&end->as_target);
    return true;
}

static bool blames_link(const struct end *end)
{
    return end->is_finding && end->as_target.cause == RSCI_CAUSE_LINK;
}

/* The one node that is at an end of nearly all the slow links, or RSCI_NO_NODE. */
static uint32_t common_end(const struct end *ends, uint32_t nodes)
{
    double all_ns = 0;
    for (uint32_t node = 0; node < nodes; node++)
        all_ns += ends[node].link_ns;
    uint32_t common = RSCI_NO_NODE;
    for (uint32_t node = 0; node < nodes; node++) {
        if (ends[node].link_ns + ends[node].link_ns_as_source < NEARLY_ALL * all_ns)
            continue;
        if (common != RSCI_NO_NODE)
            return RSCI_NO_NODE;
        common = node;
    }
    return common;
}

/* A slow link also holds up the acknowledgements of what goes the other way. So one node's bad
 * connection shows in the messages towards all its peers, and they are one finding. */
static void fold_links(struct end *ends, uint32_t nodes)
{
    uint32_t common = common_end(ends, nodes);
    struct end *worst = NULL;
    for (struct end *end = ends; common != RSCI_NO_NODE && end < ends + nodes; end++) {
        if (blames_link(end) && (!worst || end->inbound.length_ns > worst->inbound.length_ns))
            worst = end;
    }
    for (struct end *end = ends; worst && end < ends + nodes; end++)
        end->is_finding = end->is_finding && (end == worst || !blames_link(end));
    if (worst)
        worst->as_target.node = common;
}

static bool are_alike(const struct rsci_finding *a, const struct rsci_finding *b)
{
    return a->kind == b->kind && a->cause == b->cause;
}

/* The worst target speaks for all that have the same trouble, if nearly all nodes do. */
static void add_targets(struct rsci_diagnosis *diagnosis, struct end *ends, uint32_t nodes)
{
    const struct end *worst = NULL;
    for (struct end *end = ends; end < ends + nodes; end++) {
        if (end->is_finding && (!worst || end->inbound.length_ns > worst->inbound.length_ns))
            worst = end;
    }
    uint32_t alike = 0;
    for (const struct end *end = ends; end < ends + nodes; end++)
        alike += end->is_finding && are_alike(&end->as_target, &worst->as_target);
    bool is_everywhere = rsci_is_whole_job(diagnosis, alike);
    for (const struct end *end = ends; end < ends + nodes; end++) {
        struct rsci_finding finding = end->as_target;
        bool is_folded = end->is_finding && is_everywhere && are_alike(&finding, &worst->as_target);
        if (is_folded) {
            finding.node = RSCI_NO_NODE;
            finding.delay.targets = alike;
        }
        if (end->is_finding && (!is_folded || end == worst))
            rsci_finding_add(diagnosis, finding, end->inbound.length_ns);
    }
}

void rsci_find_delays(struct rsci_diagnosis *diagnosis, struct rsci_run *run)
{
    const struct rsci_network_report *network = &diagnosis->report->network;
    if (network->episodes.count == 0)
        return;
    struct end *ends = rsci_allocate(run->node_count * sizeof *ends);
    for (size_t i = 0; i < network->episodes.count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(&network->episodes, i);
        if (episode->target < run->node_count) {
            struct end *end = &ends[episode->target];
            end->target = rsci_table_find(&network->targets, RSCI_KEY(episode->target));
            rsci_spans_add(&end->inbound, episode->start, episode->end);
        }
    }
    for (struct end *end = ends; end < ends + run->node_count; end++) {
        rsci_spans_join(&end->inbound, &diagnosis->report->axis);
        end->is_finding = end->target && rsci_is_worth_finding(diagnosis, end->inbound.length_ns);
        if (end->is_finding)
            judge_target(diagnosis, run, end);
    }
    judge_sources(diagnosis, run, ends);
    for (struct end *end = ends; end < ends + run->node_count; end++) {
        end->is_finding = end->is_finding && settle_target(run, end);
        if (end->stalls_sends)
            rsci_finding_add(diagnosis, end->as_source, end->outbound.length_ns);
    }
    fold_links(ends, run->node_count);
    add_targets(diagnosis, ends, run->node_count);
    for (struct end *end = ends; end < ends + run->node_count; end++) {
        rsci_spans_fini(&end->inbound);
        rsci_spans_fini(&end->outbound);
    }
    free(ends);
}
