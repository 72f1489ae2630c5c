#include "test/sim/crowd.h"

#include <string.h>

#include "profiling/profiler.h"

struct crowd_mail crowd_mail[CROWD_MOST_NODES];
static rsc_link *links[CROWD_MOST_NODES];
static rsc_kind kinds[CROWD_MOST_NODES];

static void count_mail(uint32_t source, uint32_t target, struct rsc_bytes message)
{
    char type = *(const char *)message.data;
    if (type >= RSCI_CONTROL_NODE_QUERY && type <= RSCI_CONTROL_NODE_DISMISSAL) {
        crowd_mail[source].sent++;
        crowd_mail[target].received++;
    }
}

void crowd_start(uint32_t nodes, void (*adjust)(struct rsc_host *host))
{
    ck_assert_uint_le(nodes, CROWD_MOST_NODES);
    sim_create((struct sim_plan){nodes, NULL, adjust});
    for (uint32_t node = 0; node < nodes; node++) {
        links[node] = sim_link(node, (node + 1) % nodes);
        rsc_kind polling = sim_kind(node, RSC_KIND_WORK, "network", RSC_NO_KIND);
        kinds[node] = sim_kind(node, RSC_KIND_MESSAGE, "halo", polling);
    }
    memset(crowd_mail, 0, sizeof crowd_mail);
    sim.observe = count_mail;
    sim_run(0);
}

void crowd_measure(uint32_t node)
{
    ck_assert_ok(rsc_level_set(sim_profiler(node), RSC_DOMAIN_NETWORK, RSC_LEVEL_SUMMARY));
}

void crowd_wake_all(void)
{
    for (uint32_t node = 0; node < sim.node_count; node++)
        sim.nodes[node].stopped = false;
}

void crowd_send(uint32_t node, uint64_t bytes)
{
    struct rsc_send_stamp stamp;
    rsc_probe_queued(links[node], kinds[node], bytes, &stamp);
    rsc_probe_sent(links[node], &stamp);
    rsc_probe_acknowledged(links[node], &stamp, NULL, 0);
}

uint64_t crowd_share(uint32_t node)
{
    return 1 + (node + 1) * 7919 % 10007;
}

uint64_t crowd_send_shares(void)
{
    uint64_t total = 0;
    for (uint32_t node = 0; node < sim.node_count; node++) {
        crowd_send(node, crowd_share(node));
        total += crowd_share(node);
    }
    return total;
}

uint64_t crowd_total(struct rsc_bytes response)
{
    uint32_t rows = INFO_OF(response).nodes > 0 ? ROWS_OF(response, RSC_MESSAGE_KINDS) : 0;
    uint64_t total = 0;
    for (uint32_t i = 0; i < rows; i++)
        total += ROW_OF(response, RSC_MESSAGE_KINDS, i).queued.bytes;
    return total;
}

bool crowd_is_silent(struct rsc_bytes response, uint32_t node)
{
    struct rsc_node_range range;
    rsc_status status = RSC_OK;
    for (uint32_t i = 0; status == RSC_OK; i++) {
        status = rsc_response_get(response, RSC_SILENT_NODES, i, &range, sizeof range);
        if (status == RSC_OK && node - range.first < range.count)
            return true;
    }
    ck_assert_int_eq(status, RSC_ERR_NO_MORE);
    return false;
}

void crowd_assert_at_rest(void)
{
    for (uint32_t node = 0; node < sim.node_count; node++) {
        const rsc_profiler *profiler = sim_profiler(node);
        bool is_raised = rsc_level_get(profiler, RSC_DOMAIN_NETWORK) !=
                         rsci_standing_level(&profiler->levels, RSC_DOMAIN_NETWORK);
        ck_assert_msg(!is_raised && profiler->members.count == 0 && profiler->relays.count == 0 &&
                          rsc_profiler_owed(profiler) == 0,
                      "node %u keeps %zu members and %zu relays, and owes %zu", node,
                      profiler->members.count, profiler->relays.count,
                      (size_t)rsc_profiler_owed(profiler));
    }
}
