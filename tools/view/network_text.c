/* The report's sections on the network. */
#include <math.h>

#include "tools/load/figures.h"
#include "tools/view/coverage.h"
#include "tools/view/report_text.h"

/* So that a sum of fractions that is a hair over 2 is not rounded up to 3. */
#define ROUNDING_ALLOWANCE (1 - 1e-9)

enum {
    KIND_ROWS = 3,
    TARGET_ROWS = 3,
    KINDS_A_TARGET = 2,
    TARGET_KIND_COLUMNS = 16
};

static struct rsci_words rate_words(double bytes_a_ns)
{
    return rsci_words_of("%s/s", rsci_bytes_words(bytes_a_ns * RSCI_SECOND).text);
}

/* NULL if all have been merged. */
static const struct rsci_congested_span *longest_single(const struct rsci_table *episodes)
{
    for (size_t i = 0; i < episodes->count; i++) {
        const struct rsci_congested_span *episode = rsci_table_at(episodes, i);
        if (episode->count == 1)
            return episode;
    }
    return NULL;
}

static void add_episodes(struct rsci_page *page, const struct rsci_network_report *network)
{
    if (network->episode_count > 1)
        rsci_page_add(page, "In %s %s", rsci_amount_words(network->episode_count, "episode").text,
                      rsci_span_words(network->congestion_start, network->congestion_end).text);
    const struct rsci_congested_span *longest = longest_single(&network->episodes);
    if (!longest) {
        rsci_page_add(page, ".");
        return;
    }
    if (network->episode_count > network->episodes.count)
        rsci_page_add(page, "; the longest with detail ran");
    else
        rsci_page_add(page, network->episode_count > 1 ? "; the longest ran" : "In one episode,");
    rsci_page_add(page, " %s%s, node %" PRIu64 " to node %" PRIu64 ".",
                  rsci_span_words(longest->start, longest->end).text,
                  longest->ongoing ? " and had not ended" : "", longest->source, longest->target);
}

static void add_strip_row(struct rsci_page *page, const struct rsci_axis *axis, const char *label,
                          const struct rsci_curve *curve, double full, const char *full_means)
{
    if (full > 0)
        rsci_page_add(page, "%s\t%s\t%s\t%s\tup to %s\n", label,
                      rsci_moment_words(axis->start).text, rsci_strip_words(curve, axis, full).text,
                      rsci_moment_words(axis->end).text, full_means);
}

static void print_when(struct rsci_page *page, const struct rsci_run_report *report)
{
    const struct rsci_network_report *network = &report->network;
    const struct rsci_axis *axis = &report->axis;
    bool is_acknowledged = report->run->send_evidence == RSC_EVIDENCE_ACKNOWLEDGED;
    if (network->episodes.count > 0)
        add_episodes(page, network);
    else if (report->coverage[RSC_DOMAIN_NETWORK].binned > 0)
        rsci_page_add(page, "No episode was recorded.");
    else if (report->run->program)
        rsci_page_add(page, "Episodes were not measured.");
    else
        rsci_page_add(page, "No episode is in what is left of the logs.");
    if (network->oldest.age_ns > 0)
        rsci_page_add(page, " The slowest %s took %s, node %" PRIu64 " to node %" PRIu64 ".",
                      is_acknowledged ? "message" : "send",
                      rsci_duration_words(network->oldest.age_ns).text, network->oldest.source,
                      network->oldest.target);
    if (network->episodes.count == 0 && rsci_stretch_is_whole(network->busiest, axis))
        rsci_page_add(page, " Traffic was steady, at %s.", rate_words(network->busiest.rate).text);
    else if (network->episodes.count == 0 && network->busiest.rate > 0)
        rsci_page_add(page, " Traffic peaked %s, at %s.",
                      rsci_span_words(network->busiest.start, network->busiest.end).text,
                      rate_words(network->busiest.rate).text);
    if (!is_acknowledged)
        rsci_page_add(page, " This runtime has no acknowledgements: the evidence is how long sends "
                            "took to complete, which leaves out a queue on the receiver.");
    rsci_add_coverage(page, report, RSC_DOMAIN_NETWORK, "episodes and a time axis");
    rsci_page_end_paragraph(page);

    double rate = rsci_curve_highest(&network->bytes_sent, axis);
    add_strip_row(page, axis, "traffic", &network->bytes_sent, rate, rate_words(rate).text);
    double links = ceil(fmin(rsci_curve_highest(&network->links_congested, axis), UINT32_MAX) *
                        ROUNDING_ALLOWANCE);
    add_strip_row(page, axis, "congested", &network->links_congested, links,
                  rsci_amount_words((uint64_t)links, "link").text);
    rsci_page_end_table(page, "lrlll");
}

static void add_target_row(struct rsci_page *page, const struct rsci_congested_target *target)
{
    rsci_page_add(page, "node %" PRIu64 "\t%s\t%s\t%s\t%s\t", target->node,
                  rsci_count_words(target->sources).text,
                  rsci_duration_words(target->length_ns).text,
                  rsci_duration_words(target->peak_age_ns).text,
                  rsci_bytes_words((double)target->peak_backlog_bytes).text);
    const struct rsci_congested_kind *kind = target->kinds;
    for (size_t i = 0; kind && i < KINDS_A_TARGET; i++, kind = kind->next)
        rsci_page_add(page, "%s%s %s", i ? ", " : "",
                      rsci_name_words(kind->name, TARGET_KIND_COLUMNS).text,
                      rsci_share_words(rsci_share(kind->volume.bytes, target->bytes)).text);
    rsci_page_add(page, "\n");
}

static void print_targets(struct rsci_page *page, const struct rsci_run_report *report)
{
    const struct rsci_table *targets = &report->network.targets;
    const struct rsci_congested_target *worst = rsci_table_at(targets, 0);
    struct rsci_words nodes = rsci_amount_words(report->run->node_count, "node");
    if (targets->count == 1)
        rsci_page_add(page, "Towards one endpoint: node %" PRIu64 ".", worst->node);
    else if (targets->count >= report->run->node_count)
        rsci_page_add(page, "Towards all %s.", nodes.text);
    else
        rsci_page_add(page, "Towards %s of %s.", rsci_count_words(targets->count).text, nodes.text);
    rsci_page_add(page, " --links shows each link.");
    if (targets->count > TARGET_ROWS)
        rsci_page_add(page, " These %d were congested longest:", TARGET_ROWS);
    rsci_page_end_paragraph(page);

    rsci_page_add(page, "towards\tsenders\tlink time\tworst age\tbacklog\tmost bytes in\n");
    for (size_t i = 0; i < RSCI_MIN(targets->count, TARGET_ROWS); i++)
        add_target_row(page, rsci_table_at(targets, i));
    rsci_page_end_table(page, "lrrrrl");
}

static void add_kind_row(struct rsci_page *page, const char *label, struct rsci_volume sent,
                         uint64_t all_bytes)
{
    rsci_page_add(page, "%s\t%s\t%s\t%s\n", label, rsci_count_words(sent.messages).text,
                  rsci_bytes_words((double)sent.bytes).text,
                  rsci_share_words(rsci_share(sent.bytes, all_bytes)).text);
}

static void print_traffic(struct rsci_page *page, const struct rsci_run_report *report)
{
    const struct rsci_network_report *network = &report->network;
    if (network->inflows.count == 0) {
        rsci_page_add(page, "No message was seen to be sent.");
        rsci_page_end_paragraph(page);
        return;
    }
    const struct rsci_inflow *most = rsci_table_at(&network->inflows, 0);
    rsci_page_add(page, "%s%s went to %s; node %" PRIu64 " got the most (%s).",
                  report->coverage[RSC_DOMAIN_NETWORK].binned ? "No endpoint had an episode. " : "",
                  rsci_bytes_words((double)network->sent.bytes).text,
                  rsci_amount_words(network->inflows.count, "node").text, most->node,
                  rsci_share_words(rsci_share(most->sent.bytes, network->sent.bytes)).text);
    rsci_page_end_paragraph(page);

    size_t shown = rsci_rows_shown(network->kinds.count, KIND_ROWS);
    struct rsci_volume rest = {0};
    rsci_page_add(page, "message\tsent\tbytes\tshare\n");
    for (size_t i = 0; i < network->kinds.count; i++) {
        const struct rsci_kind_traffic *kind = rsci_table_at(&network->kinds, i);
        if (i < shown)
            add_kind_row(page, rsci_name_words(kind->name, RSCI_NAME_COLUMNS).text, kind->sent,
                         network->sent.bytes);
        else
            rsci_volume_add(&rest, kind->sent.messages, kind->sent.bytes);
    }
    if (shown < network->kinds.count)
        add_kind_row(page, rsci_amount_words(network->kinds.count - shown, "other").text, rest,
                     network->sent.bytes);
    rsci_page_end_table(page, "lrrr");
}

static bool waited_longer(const struct rsci_kind_traffic *kind,
                          const struct rsci_kind_traffic *other)
{
    return kind->wait_ns != other->wait_ns ? kind->wait_ns > other->wait_ns : kind < other;
}

/* The kind that waited longest in all, after `previous` if that is not NULL. */
static const struct rsci_kind_traffic *next_by_wait(const struct rsci_table *kinds,
                                                    const struct rsci_kind_traffic *previous)
{
    const struct rsci_kind_traffic *next = NULL;
    for (size_t i = 0; i < kinds->count; i++) {
        const struct rsci_kind_traffic *kind = rsci_table_at(kinds, i);
        if (kind->waits > 0 && (!previous || waited_longer(previous, kind)) &&
            (!next || waited_longer(kind, next)))
            next = kind;
    }
    return next;
}

static void print_waits(struct rsci_page *page, const struct rsci_table *kinds)
{
    const struct rsci_kind_traffic *kind = next_by_wait(kinds, NULL);
    if (!kind)
        return;
    rsci_page_heading(page, "Which messages waited longest for their handlers?");
    rsci_page_add(page, "message\thandled\tbytes\tmean wait\tmean handler\n");
    for (size_t row = 0; kind && row < KIND_ROWS; row++, kind = next_by_wait(kinds, kind))
        rsci_page_add(page, "%s\t%s\t%s\t%s\t%s\n",
                      rsci_name_words(kind->name, RSCI_NAME_COLUMNS).text,
                      rsci_count_words(kind->handled.messages).text,
                      rsci_bytes_words((double)kind->handled.bytes).text,
                      rsci_duration_words(rsci_mean(kind->wait_ns, kind->waits)).text,
                      rsci_duration_words(rsci_mean(kind->handler_ns, kind->waits)).text);
    rsci_page_end_table(page, "lrrrr");
}

static void print_congestion(struct rsci_page *page, const struct rsci_run_report *report)
{
    if (report->coverage[RSC_DOMAIN_NETWORK].is_blind) {
        rsci_page_heading(page, "When was the network congested?");
        rsci_page_add(page, RSCI_NO_SENDS_SEEN);
        rsci_page_end_paragraph(page);
        return;
    }
    if (rsci_begin_section(page, report, RSC_DOMAIN_NETWORK, "When was the network congested?"))
        print_when(page, report);
    if (!rsci_begin_section(page, report, RSC_DOMAIN_NETWORK,
                            "Towards whom, and by which messages?"))
        return;
    if (report->network.targets.count > 0)
        print_targets(page, report);
    else
        print_traffic(page, report);
}

void rsci_print_network(struct rsci_page *page, const struct rsci_run_report *report)
{
    print_congestion(page, report);
    print_waits(page, &report->network.kinds);
}
