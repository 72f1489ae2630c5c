#include "profiling/request/network_rows.h"

#include <stdlib.h>

#include "profiling/profiler.h"
#include "profiling/record/link.h"

struct flow_totals {
    uint32_t peer;
    rsc_kind kind;
    uint64_t sent;
    uint64_t sent_bytes;
    uint64_t handled;
    uint64_t handled_bytes;
};

static int by_peer_and_kind(const void *left, const void *right)
{
    const struct flow_totals *a = left;
    const struct flow_totals *b = right;
    return a->peer != b->peer ? (int)a->peer - (int)b->peer : (int)a->kind - (int)b->kind;
}

void rsci_network_reading_take(rsc_profiler *profiler, struct rsci_network_reading *reading)
{
    reading->episodes_ended = rsci_episodes_ended(&profiler->episodes);
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler) {
        for (const struct rsci_flow *flow = rsci_link_flows(link); flow; flow = flow->next) {
            struct flow_totals totals = {
                .peer = link->peer,
                .kind = flow->kind,
                .sent = rsci_counter_get(&flow->sent.messages),
                .sent_bytes = rsci_counter_get(&flow->sent.bytes),
                .handled = rsci_counter_get(&flow->handled.messages),
                .handled_bytes = rsci_counter_get(&flow->handled.bytes),
            };
            if (totals.sent > 0 || totals.handled > 0)
                rsci_buffer_append(&reading->flows, &totals, sizeof totals);
        }
    }
    if (reading->flows.size > 0)
        qsort(reading->flows.data, RSCI_BUFFER_COUNT(&reading->flows, struct flow_totals),
              sizeof(struct flow_totals), by_peer_and_kind);
}

static int largest_first(const void *left, const void *right)
{
    const struct rsc_traffic *a = left;
    const struct rsc_traffic *b = right;
    uint64_t a_bytes = a->sent_bytes + a->handled_bytes;
    uint64_t b_bytes = b->sent_bytes + b->handled_bytes;
    return (a_bytes < b_bytes) - (a_bytes > b_bytes);
}

static struct flow_totals totals_before(const struct rsci_buffer *start,
                                        const struct flow_totals *flow)
{
    size_t count = RSCI_BUFFER_COUNT(start, struct flow_totals);
    const struct flow_totals *found =
        count ? bsearch(flow, start->data, count, sizeof *flow, by_peer_and_kind) : NULL;
    return found ? *found : (struct flow_totals){0};
}

static void add_traffic(rsc_profiler *profiler, const struct rsci_buffer *start,
                        struct rsci_buffer *response)
{
    struct rsci_network_reading end = {0};
    rsci_network_reading_take(profiler, &end);
    struct rsci_buffer rows = {.failed = start->failed || end.flows.failed};
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&end.flows, struct flow_totals); i++) {
        const struct flow_totals *after = &RSCI_BUFFER_ITEMS(&end.flows, struct flow_totals)[i];
        struct flow_totals before = totals_before(start, after);
        struct rsc_traffic row = {
            .peer = after->peer,
            .sent = after->sent - before.sent,
            .sent_bytes = after->sent_bytes - before.sent_bytes,
            .handled = after->handled - before.handled,
            .handled_bytes = after->handled_bytes - before.handled_bytes,
        };
        rsci_kinds_name(&profiler->kinds, after->kind, row.kind);
        if (row.sent > 0 || row.handled > 0)
            rsci_buffer_append(&rows, &row, sizeof row);
    }
    rsci_response_add_table(response, RSCI_SLOT_TRAFFIC, &rows, largest_first, 0);
    rsci_buffer_fini(&rows);
    rsci_buffer_fini(&end.flows);
}

struct episode_tables {
    struct rsci_buffer episodes;
    struct rsci_buffer kinds;
    uint64_t forgotten;
};

static void add_episode(const rsc_profiler *profiler, const struct rsci_episode *episode,
                        struct episode_tables *tables)
{
    uint64_t index = RSCI_BUFFER_COUNT(&tables->episodes, struct rsc_congestion);
    struct rsc_congestion row = {
        .peer = episode->peer,
        .ongoing = episode->ongoing,
        .start_ns = rsci_job_time(profiler, episode->start),
        .end_ns = rsci_job_time(profiler, episode->end),
        .peak_age_ns = episode->peak_age_ns,
        .peak_backlog_bytes = episode->peak_backlog_bytes,
    };
    rsci_buffer_append(&tables->episodes, &row, sizeof row);
    for (size_t i = 0; i < episode->kind_count; i++) {
        const struct rsci_episode_kind *kind = &episode->kinds[i];
        struct rsc_congestion_kind kind_row = {
            .episode = index, .messages = kind->messages, .bytes = kind->bytes};
        rsci_kinds_name(&profiler->kinds, kind->kind, kind_row.kind);
        rsci_buffer_append(&tables->kinds, &kind_row, sizeof kind_row);
    }
}

static bool is_listed(const rsc_profiler *profiler, const struct episode_tables *tables,
                      size_t rows, const struct rsci_episode *episode)
{
    for (size_t i = 0; i < rows; i++) {
        const struct rsc_congestion *row =
            &RSCI_BUFFER_ITEMS(&tables->episodes, struct rsc_congestion)[i];
        if (row->peer == episode->peer && row->start_ns == rsci_job_time(profiler, episode->start))
            return true;
    }
    return false;
}

/* Ongoing episodes, then those that have ended, latest first. */
static void find_episodes(rsc_profiler *profiler, uint64_t first, struct episode_tables *tables)
{
    struct rsci_episode episode;
    uint64_t ended_before_review = rsci_episodes_ended(&profiler->episodes);
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler) {
        if (rsci_link_review(link, &episode))
            add_episode(profiler, &episode, tables);
    }
    size_t ongoing = RSCI_BUFFER_COUNT(&tables->episodes, struct rsc_congestion);
    for (uint64_t number = rsci_episodes_ended(&profiler->episodes); number-- > first;) {
        if (!rsci_episodes_get(&profiler->episodes, number, &episode)) {
            tables->forgotten = number + 1 - first;
            return;
        }
        bool ended_just_now = number >= ended_before_review;
        if (rsci_episode_is_real(&episode) &&
            !(ended_just_now && is_listed(profiler, tables, ongoing, &episode)))
            add_episode(profiler, &episode, tables);
    }
}

void rsci_network_rows_add(rsc_profiler *profiler, const struct rsci_network_reading *start,
                           rsci_measurement_set wanted, struct rsci_buffer *response)
{
    if (wanted & RSCI_SET_OF(TRAFFIC))
        add_traffic(profiler, &start->flows, response);
    struct episode_tables tables = {0};
    if (wanted & RSCI_EPISODE_MEASUREMENTS)
        find_episodes(profiler, start->episodes_ended, &tables);
    if (wanted & RSCI_SET_OF(CONGESTION))
        rsci_response_add_table(response, RSCI_SLOT_CONGESTION, &tables.episodes, NULL,
                                tables.forgotten);
    if (wanted & RSCI_SET_OF(CONGESTION_KINDS))
        rsci_response_add_table(response, RSCI_SLOT_CONGESTION_KINDS, &tables.kinds, NULL, 0);
    rsci_buffer_fini(&tables.episodes);
    rsci_buffer_fini(&tables.kinds);
}
