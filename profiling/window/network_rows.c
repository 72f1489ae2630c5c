/* The rows of traffic and congestion. */
#include "profiling/profiler.h"
#include "profiling/record/histogram.h"
#include "profiling/record/link.h"
#include "profiling/window/reading.h"

#define OF_FLOWS (RSCI_SET_OF(TRAFFIC) | RSCI_SET_OF(MESSAGE_KINDS))
#define OF_EPISODES (RSCI_SET_OF(CONGESTION) | RSCI_SET_OF(CONGESTION_KINDS))

static void add_volume(struct rsc_volume *sum, struct rsc_volume volume)
{
    sum->messages += volume.messages;
    sum->bytes += volume.bytes;
}

/* `kinds` has a row for each kind, or is empty. */
static void add_flow(struct rsci_reading *reading, const rsc_link *link,
                     const struct rsci_flow *flow, struct rsci_buffer *kinds)
{
    /* Later stages first, so that none seems to be ahead of the one before. */
    struct rsc_traffic row = {.node = reading->node, .peer = link->peer};
    row.acknowledged = rsci_volume_read(&flow->acknowledged);
    row.sent = rsci_volume_read(&flow->sent);
    row.queued = rsci_volume_read(&flow->queued);
    row.handled = rsci_volume_read(&flow->handled);
    row.received = rsci_volume_read(&flow->received);
    rsci_kinds_name(&reading->profiler->kinds, flow->kind, row.kind);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_TRAFFIC, &row);
    if (flow->kind >= RSCI_BUFFER_COUNT(kinds, struct rsc_message_kind))
        return;
    struct rsc_message_kind *sum = &RSCI_BUFFER_ITEMS(kinds, struct rsc_message_kind)[flow->kind];
    add_volume(&sum->queued, row.queued);
    add_volume(&sum->sent, row.sent);
    add_volume(&sum->acknowledged, row.acknowledged);
    add_volume(&sum->received, row.received);
    add_volume(&sum->handled, row.handled);
}

static void add_message_kind(struct rsci_reading *reading, rsc_kind kind,
                             struct rsc_message_kind *row)
{
    const struct rsci_kinds *kinds = &reading->profiler->kinds;
    const struct rsci_message_times *times = rsci_kinds_state(kinds, kind, RSC_KIND_MESSAGE);
    if (times) {
        row->latency_ns = rsci_counter_get(&times->latencies.total_ns);
        row->handler_ns = rsci_counter_get(&times->handlers.total_ns);
        rsci_histogram_read(row->latencies, times->latencies.buckets, RSC_BUCKETS);
        rsci_histogram_read(row->handler_times, times->handlers.buckets, RSC_BUCKETS);
    }
    row->node = reading->node;
    rsci_kinds_name(kinds, kind, row->kind);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_MESSAGE_KINDS, row);
}

static void read_flows(struct rsci_reading *reading)
{
    struct rsci_buffer kinds = {0};
    size_t kinds_bytes =
        rsci_kinds_count(&reading->profiler->kinds) * sizeof(struct rsc_message_kind);
    if (rsci_reading_wants(reading, RSCI_SET_OF(MESSAGE_KINDS)) &&
        !rsci_buffer_extend(&kinds, kinds_bytes))
        reading->tally->failure = RSC_ERR_NO_MEMORY;
    RSCI_CHAIN_EACH (link, &reading->profiler->all_links, rsc_link, among_all) {
        for (const struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next)
            add_flow(reading, link, flow, &kinds);
    }
    for (rsc_kind kind = 0; kind < RSCI_BUFFER_COUNT(&kinds, struct rsc_message_kind); kind++)
        add_message_kind(reading, kind, &RSCI_BUFFER_ITEMS(&kinds, struct rsc_message_kind)[kind]);
    rsci_buffer_fini(&kinds);
}

static void read_peers(struct rsci_reading *reading)
{
    RSCI_CHAIN_EACH (link, &reading->profiler->all_links, rsc_link, among_all) {
        struct rsc_peer row = {
            .node = reading->node,
            .peer = link->peer,
            .backlog_bytes = rsci_counter_get(&link->backlog_bytes),
            .peak_backlog_bytes = rsci_peak_read_level(&link->peak_backlog_bytes,
                                                       &link->backlog_bytes, reading->cuts),
            .longest_latency_ns = rsci_peak_read(&link->peak_age_ns, reading->cuts),
        };
        rsci_histogram_read(row.latencies, link->ages, RSC_COARSE_BUCKETS);
        rsci_tally_add_row(reading->tally, RSCI_SLOT_PEERS, &row);
    }
}

static void add_episode(struct rsci_reading *reading, const struct rsci_episode *episode)
{
    struct rsc_congestion row = {
        .node = reading->node,
        .peer = episode->peer,
        .episode = episode->start,
        .ongoing = episode->ongoing,
        .start_ns = rsci_job_time(reading->profiler, episode->start),
        .peak_age_ns = episode->peak_age_ns,
        .peak_backlog_bytes = episode->peak_backlog_bytes,
    };
    row.end_ns = row.start_ns + (int64_t)(episode->end - episode->start);
    rsci_tally_add_row(reading->tally, RSCI_SLOT_CONGESTION, &row);
    for (size_t i = 0; i < episode->kind_count; i++) {
        struct rsc_congestion_kind kind = {.node = row.node,
                                           .peer = row.peer,
                                           .episode = row.episode,
                                           .messages = episode->kinds[i].messages,
                                           .bytes = episode->kinds[i].bytes,
                                           .peak_age_ns = episode->kinds[i].peak_age_ns};
        rsci_kinds_name(&reading->profiler->kinds, episode->kinds[i].kind, kind.kind);
        rsci_tally_add_row(reading->tally, RSCI_SLOT_CONGESTION_KINDS, &kind);
    }
}

static bool is_among(const struct rsci_buffer *ongoing, const struct rsci_episode *ended)
{
    const struct rsci_episode *episodes = RSCI_BUFFER_ITEMS(ongoing, struct rsci_episode);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(ongoing, struct rsci_episode); i++) {
        if (episodes[i].peer == ended->peer && episodes[i].start == ended->start)
            return true;
    }
    return false;
}

/* An episode may end just after it was seen going on. It is then given as it was seen, and its end
 * is left to the next reading. */
static void read_episodes(struct rsci_reading *reading)
{
    rsc_profiler *profiler = reading->profiler;
    struct rsci_buffer ongoing = {0};
    struct rsci_episode episode;
    uint64_t ended_before = rsci_episodes_ended(&profiler->episodes);
    RSCI_CHAIN_EACH (link, &profiler->all_links, rsc_link, among_all) {
        if (rsci_link_review(link, &episode)) {
            add_episode(reading, &episode);
            rsci_buffer_append(&ongoing, &episode, sizeof episode);
        }
    }
    struct rsci_rows *rows = rsci_tally_rows(reading->tally, RSCI_SLOT_CONGESTION);
    reading->next_episode = rsci_episodes_ended(&profiler->episodes);
    for (uint64_t number = reading->next_episode; number-- > reading->first_episode;) {
        if (!rsci_episodes_get(&profiler->episodes, number, &episode)) {
            if (rows)
                rows->omitted = number + 1 - reading->first_episode;
            break;
        }
        if (number >= ended_before && is_among(&ongoing, &episode))
            reading->next_episode = number;
        else if (rsci_episode_is_real(profiler, &episode))
            add_episode(reading, &episode);
    }
    rsci_buffer_fini(&ongoing);
}

void rsci_read_network(struct rsci_reading *reading)
{
    if (rsci_reading_wants(reading, OF_FLOWS))
        read_flows(reading);
    if (rsci_reading_wants(reading, RSCI_SET_OF(PEERS)))
        read_peers(reading);
    if (rsci_reading_wants(reading, OF_EPISODES))
        read_episodes(reading);
}
