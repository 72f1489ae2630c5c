#include "profiling/gather/relay.h"

#include <stdlib.h>
#include <string.h>

#include "profiling/gather/member.h"
#include "profiling/gather/rounds.h"
#include "profiling/profiler.h"

struct relay {
    uint64_t number;
    struct rsci_query query;
    struct rsci_return_address to;
    struct rsci_timer hold;
    uint64_t nodes_missing;
    struct rsci_buffer ranges; /* in the order that they came */
    struct rsci_tally sum;
};

static void free_relay(void *value)
{
    struct relay *relay = value;
    rsci_timer_cancel(&relay->hold);
    rsci_buffer_fini(&relay->ranges);
    rsci_tally_fini(&relay->sum);
    free(relay);
}

static int by_first_node(const void *left, const void *right)
{
    return (int)((const struct rsc_node_range *)left)->first -
           (int)((const struct rsc_node_range *)right)->first;
}

static void pass_up(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct relay *relay = RSCI_CONTAINER(timer, struct relay, hold);
    struct rsc_node_range *ranges = RSCI_BUFFER_ITEMS(&relay->ranges, struct rsc_node_range);
    size_t count = RSCI_BUFFER_COUNT(&relay->ranges, struct rsc_node_range);
    struct rsci_buffer joined = {.failed = relay->ranges.failed};
    if (count > 1)
        qsort(ranges, count, sizeof *ranges, by_first_node);
    for (size_t i = 0; i < count; i++)
        rsci_ranges_add(&joined, ranges[i]);
    if (count > 0 && !joined.failed)
        rsci_part_send(profiler, relay->to, relay->query.round, rsci_buffer_bytes(&joined),
                       &relay->sum);
    rsci_buffer_fini(&joined);
    rsci_map_remove(&profiler->relays, relay->number);
    free_relay(relay);
}

/* Returns its number. If there is no memory for it, its parts all count as late. */
static uint64_t start_relay(rsc_profiler *profiler, const struct rsci_query *query,
                            struct rsci_return_address to, size_t nodes)
{
    uint64_t number = ++profiler->relays_started;
    struct relay *relay = malloc(sizeof *relay);
    if (!relay || rsci_map_put(&profiler->relays, number, relay) != RSC_OK) {
        free(relay);
        return number;
    }
    *relay = (struct relay){.number = number, .query = *query, .to = to, .nodes_missing = nodes};
    rsci_tally_init(&relay->sum, query->plan.wanted);
    rsci_timer_set(profiler, &relay->hold, rsci_now(profiler) + query->hold_ns, pass_up);
    return number;
}

static void take_query(rsc_profiler *profiler, uint32_t source, struct rsci_query query,
                       const struct rsci_addressee *addressees, size_t count)
{
    const struct rsci_addressee *self = &addressees[query.last_relays ? count - 1 : 0];
    struct rsci_return_address to = {source, query.relay};
    if (self->node != profiler->host.node)
        return;
    if (count > 1) {
        query.relay = start_relay(profiler, &query, to, count);
        query.hold_ns = rsci_hold_below(query.hold_ns);
        rsci_query_scatter(profiler, &query, addressees + !query.last_relays, count - 1);
        to = (struct rsci_return_address){profiler->host.node, query.relay};
    }
    rsci_member_answer(profiler, &query, self->rounds_counted, to);
}

void rsci_relay_on_query(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_query query;
    struct rsci_buffer addressees = {0};
    if (rsci_query_read(profiler, &message->body, &query, &addressees))
        take_query(profiler, message->source, query,
                   RSCI_BUFFER_ITEMS(&addressees, struct rsci_addressee),
                   RSCI_BUFFER_COUNT(&addressees, struct rsci_addressee));
    rsci_buffer_fini(&addressees);
}

static void take_part(rsc_profiler *profiler, struct relay *relay, const struct rsci_part *part)
{
    rsci_buffer_append(&relay->ranges, part->ranges.data, part->ranges.size);
    rsci_part_add_to(part, &relay->sum, &relay->query.plan);
    for (size_t i = 0; i < part->header.ranges; i++)
        relay->nodes_missing = rsci_excess(relay->nodes_missing, rsci_part_range(part, i).count);
    if (relay->nodes_missing == 0)
        pass_up(profiler, &relay->hold);
}

void rsci_relay_on_part(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct rsci_part part;
    if (!rsci_part_read(profiler, &message->body, &part))
        return;
    if (part.header.relay == 0) {
        rsci_rounds_take_part(profiler, &part);
        return;
    }
    struct relay *relay = rsci_map_get(&profiler->relays, part.header.relay);
    if (relay && memcmp(&relay->query.round, &part.header.round, sizeof part.header.round) == 0)
        take_part(profiler, relay, &part);
    else
        rsci_part_forward(profiler, &part);
}

void rsci_relays_fini(rsc_profiler *profiler)
{
    rsci_map_fini(&profiler->relays, free_relay);
}
