/* The rules for messages that were held up. Each target is judged first. Where it was idle, its
 * sources are, and what neither end accounts for is the link's. */
#include <stdlib.h>

#include "tools/diagnosis/ends.h"
#include "tools/diagnosis/folding.h"
#include "tools/load/figures.h"

#define MOST_OF_THE_DELAY 0.5

enum {
    FEWEST_BINS_FOR_LINK = 5
};

/* A node at one end of some episodes. */
struct party {
    struct rsci_spans spans;
    struct rsci_end end;
};

/* The episodes towards idle targets, by what became of them. */
struct shares {
    double stalled_in_ns; /* towards this node, from a source that was at fault */
    double link_in_ns;    /* and from one that was idle too */
    double link_out_ns;
};

/* A node that is the target of a damaged episode may not be of the job. */
static enum rsci_end_state state_of(const struct party *parties, const struct rsci_run *run,
                                    uint64_t node)
{
    return node < run->node_count ? parties[node].end.state : RSCI_END_UNJUDGED;
}

/* Merged episodes are laid end to end from the first, so that links which were congested together
 * still overlap. */
static void add_span(struct party *party, const struct rsci_congested_span *episode)
{
    rsci_spans_add(&party->spans, episode->start, episode->start + (int64_t)episode->length_ns);
}

/* ---- Judging. Each of these makes an array with a row for each node. ---- */

static struct party *judge_targets(const struct rsci_diagnosis *diagnosis, struct rsci_run *run)
{
    const struct rsci_network_report *network = &diagnosis->report->network;
    struct party *targets = rsci_allocate(run->node_count * sizeof *targets);
    for (size_t i = 0; i < network->episodes.count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(&network->episodes, i);
        if (episode->target < run->node_count)
            add_span(&targets[episode->target], episode);
    }
    for (uint32_t node = 0; node < run->node_count; node++) {
        struct party *target = &targets[node];
        rsci_spans_join(&target->spans, &diagnosis->report->axis);
        if (rsci_is_worth_finding(diagnosis, target->spans.length_ns))
            target->end = rsci_judge_target(
                diagnosis, run, rsci_table_find(&network->targets, RSCI_KEY(node)), &target->spans);
    }
    return targets;
}

static struct party *judge_sources(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                   const struct party *targets)
{
    const struct rsci_table *episodes = &diagnosis->report->network.episodes;
    struct party *sources = rsci_allocate(run->node_count * sizeof *sources);
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        if (state_of(targets, run, episode->target) == RSCI_END_IDLE)
            add_span(&sources[episode->source], episode);
    }
    /* Episodes come longest first, so each source is told with the target that it kept longest. */
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        struct party *source = &sources[episode->source];
        if (state_of(targets, run, episode->target) != RSCI_END_IDLE ||
            source->end.state != RSCI_END_UNJUDGED)
            continue;
        rsci_spans_join(&source->spans, &diagnosis->report->axis);
        source->end = rsci_judge_source(diagnosis, run, (uint32_t)episode->source, &source->spans);
        source->end.finding.delay.target = targets[episode->target].end.finding.delay.target;
    }
    return sources;
}

static struct shares *share_out(const struct rsci_run_report *report, const struct party *targets,
                                const struct party *sources)
{
    struct shares *shares = rsci_allocate(report->run->node_count * sizeof *shares);
    for (size_t i = 0; i < report->network.episodes.count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(&report->network.episodes, i);
        if (state_of(targets, report->run, episode->target) != RSCI_END_IDLE)
            continue;
        if (sources[episode->source].end.state == RSCI_END_AT_FAULT) {
            shares[episode->target].stalled_in_ns += (double)episode->length_ns;
        } else if (sources[episode->source].end.state == RSCI_END_IDLE) {
            shares[episode->target].link_in_ns += (double)episode->length_ns;
            shares[episode->source].link_out_ns += (double)episode->length_ns;
        }
    }
    return shares;
}

/* ---- Telling ---- */

void rsci_tell_kinds_apart(struct rsci_finding *finding)
{
    struct rsci_delay_evidence *delay = &finding->delay;
    delay->culprit_share = 0;
    delay->victim = NULL;
    for (const struct rsci_congested_kind *kind = delay->target->kinds; kind; kind = kind->next) {
        if (kind->name == finding->what)
            delay->culprit_share = rsci_share(kind->volume.bytes, delay->target->bytes);
        else if (kind->peak_age_ns > (delay->victim ? delay->victim->peak_age_ns : 0))
            delay->victim = kind;
    }
}

/* An episode shorter than a bin hardly shows in the workers' time, so it proves no idleness. */
static bool is_too_brief(const struct rsci_run *run, const struct party *target)
{
    const struct rsci_congested_target *episodes = target->end.finding.delay.target;
    double bin_ns = (double)rsci_run_node(run, (uint32_t)episodes->node)->interval_ns;
    return (double)episodes->length_ns / (double)episodes->episodes < bin_ns &&
           target->spans.length_ns < FEWEST_BINS_FOR_LINK * bin_ns;
}

/* NULL if its sources are to blame, or there is too little to tell. */
static struct rsci_finding *add_target(struct rsci_diagnosis *diagnosis, const struct party *target,
                                       const struct shares *shares)
{
    struct rsci_finding finding = target->end.finding;
    if (target->end.state == RSCI_END_UNJUDGED)
        return NULL;
    if (target->end.state == RSCI_END_IDLE) {
        double most_ns = MOST_OF_THE_DELAY * (double)finding.delay.target->length_ns;
        if (shares->stalled_in_ns >= most_ns || is_too_brief(diagnosis->report->run, target))
            return NULL;
        /* A send may also complete late because its runtime was slow to poll for that. */
        if (shares->link_in_ns >= most_ns &&
            diagnosis->report->run->send_evidence == RSC_EVIDENCE_ACKNOWLEDGED)
            finding.cause = RSCI_CAUSE_LINK;
    }
    rsci_tell_kinds_apart(&finding);
    return rsci_finding_add(diagnosis, finding, target->spans.length_ns);
}

/* A node that does not run holds up messages both ways, and that is one trouble. `as_target` is
 * its finding for those towards it, or NULL. */
static void add_source(struct rsci_diagnosis *diagnosis, const struct party *source,
                       struct rsci_finding *as_target)
{
    const struct rsci_finding *own = &source->end.finding;
    struct rsci_finding *finding = as_target;
    if (as_target && as_target->cause == own->cause)
        rsci_finding_lengthen(diagnosis, as_target, own->span, source->spans.length_ns);
    else
        finding = rsci_finding_add(diagnosis, *own, source->spans.length_ns);
    if (finding)
        rsci_node_list_add(&finding->senders, own->node);
}

static void add_ends(struct rsci_diagnosis *diagnosis, const struct party *targets,
                     const struct party *sources, const struct shares *shares)
{
    const struct rsci_table *episodes = &diagnosis->report->network.episodes;
    uint32_t nodes = diagnosis->report->run->node_count;
    struct rsci_finding **added = rsci_allocate(nodes * sizeof(struct rsci_finding *));
    for (uint32_t node = 0; node < nodes; node++) {
        added[node] = add_target(diagnosis, &targets[node], &shares[node]);
        if (sources[node].end.state == RSCI_END_AT_FAULT)
            add_source(diagnosis, &sources[node], added[node]);
    }
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        if (episode->target < nodes && added[episode->target])
            rsci_node_list_add(&added[episode->target]->senders, episode->source);
    }
    free(added);
}

static uint32_t common_end(const struct shares *shares, uint32_t nodes)
{
    double *link_ns = rsci_allocate(nodes * sizeof *link_ns);
    for (uint32_t node = 0; node < nodes; node++)
        link_ns[node] = shares[node].link_in_ns + shares[node].link_out_ns;
    uint32_t common = rsci_common_end(link_ns, nodes);
    free(link_ns);
    return common;
}

static void free_parties(struct party *parties, uint32_t nodes)
{
    for (uint32_t node = 0; node < nodes; node++)
        rsci_spans_fini(&parties[node].spans);
    free(parties);
}

void rsci_find_delays(struct rsci_diagnosis *diagnosis, struct rsci_run *run)
{
    if (diagnosis->report->network.episodes.count == 0)
        return;
    struct party *targets = judge_targets(diagnosis, run);
    struct party *sources = judge_sources(diagnosis, run, targets);
    struct shares *shares = share_out(diagnosis->report, targets, sources);
    add_ends(diagnosis, targets, sources, shares);
    /* A slow link also holds up the acknowledgements of what goes the other way, so one node's bad
     * connection shows in the messages towards all its peers. */
    uint32_t common = common_end(shares, run->node_count);
    if (common != RSCI_NO_NODE)
        rsci_fold_onto_node(diagnosis, RSCI_CAUSE_LINK, common);
    free(shares);
    free_parties(sources, run->node_count);
    free_parties(targets, run->node_count);
}
