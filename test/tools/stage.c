#include "test/tools/stage.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/load/log_file.h"

enum {
    MOST_MESSAGES = 512
};

struct stage_kinds kinds;

static struct actor {
    rsc_recorder *workers[STAGE_WORKERS];
    rsc_recorder *processor;
    struct route {
        rsc_link *link;
        struct rsc_send_stamp stamps[MOST_MESSAGES];
        rsc_kind kinds[MOST_MESSAGES];
        size_t queued;
        size_t handled;
    } to[STAGE_NODES];
    uint32_t last_source;
} actors[STAGE_NODES];

static rsc_barrier_probe *barrier;
static struct rsc_arrival arrivals;

void stage_start(const char *flags)
{
    stage_start_as(flags, NULL);
}

void stage_start_as(const char *flags, void (*adjust)(struct rsc_host *host))
{
    sim_create((struct sim_plan){STAGE_NODES, flags, .adjust = adjust});
    sim_run(0);
    EACH_NODE (node) {
        kinds.handlers = sim_kind(node, RSC_KIND_WORK, "handlers", RSC_NO_KIND);
        kinds.halo = sim_kind(node, RSC_KIND_MESSAGE, "halo", kinds.handlers);
        kinds.ping = sim_kind(node, RSC_KIND_MESSAGE, "ping", kinds.handlers);
        kinds.compaction = sim_kind(node, RSC_KIND_WORK, "compaction", RSC_NO_KIND);
        kinds.sweep = sim_kind(node, RSC_KIND_OPERATION, "sweep", RSC_NO_KIND);
        kinds.checkpoint = sim_kind(node, RSC_KIND_OPERATION, "checkpoint", RSC_NO_KIND);
        actors[node] = (struct actor){.processor = sim_recorder(node, RSC_ROLE_PROCESSOR)};
        for (uint32_t i = 0; i < STAGE_WORKERS; i++)
            actors[node].workers[i] = sim_recorder(node, RSC_ROLE_WORKER);
        EACH_NODE (peer)
            actors[node].to[peer].link = sim_link(node, peer);
    }
    ck_assert_ok(
        rsc_barrier_probe_create(sim_profiler(0), SIM_BARRIER(0, 1), 0, "step", false, &barrier));
}

json_t *stage_report(void)
{
    ck_assert_int_le(sim.now, STAGE_NS);
    sim_run(STAGE_NS - sim.now);
    sim_finish();
    return forged_report(STAGE_LOGS);
}

static const char *log_path(uint32_t node)
{
    static char path[64];
    snprintf(path, sizeof path, STAGE_LOGS "/%016x-%u.rslog", SIM_RUN_ID, node);
    return path;
}

void stage_remove_log(uint32_t node)
{
    ck_assert_int_eq(unlink(log_path(node)), 0);
}

void stage_cut_log(uint32_t node)
{
    const char *path = log_path(node);
    struct rsci_log_file file;
    ck_assert(rsci_log_file_open(&file, path, NULL));
    while (rsci_log_file_next(&file, NULL) && file.header.latest <= STAGE_NS / 2)
        continue;
    ck_assert_int_eq(truncate(path, (off_t)(file.offset + sizeof file.header)), 0);
    rsci_log_file_close(&file);
}

rsc_recorder *stage_worker(uint32_t node, uint32_t index)
{
    return actors[node].workers[index];
}

rsc_recorder *stage_processor(uint32_t node)
{
    return actors[node].processor;
}

static uint64_t bytes_of(rsc_kind kind)
{
    return kind == kinds.halo ? 1000 : 10;
}

void stage_queue(uint32_t source, uint32_t target, rsc_kind kind, unsigned count)
{
    struct route *route = &actors[source].to[target];
    ck_assert_uint_le(route->queued + count, MOST_MESSAGES);
    for (; count > 0; count--, route->queued++) {
        route->kinds[route->queued] = kind;
        rsc_probe_queued(route->link, kind, bytes_of(kind), &route->stamps[route->queued]);
        rsc_probe_sent(route->link, &route->stamps[route->queued]);
    }
}

/* Returns the message's route, or NULL if none waits. */
static struct route *begin_handler(uint32_t target)
{
    struct actor *actor = &actors[target];
    EACH_NODE (turn) {
        actor->last_source = (actor->last_source + 1) % STAGE_NODES;
        struct route *route = &actors[actor->last_source].to[target];
        if (route->handled == route->queued)
            continue;
        rsc_kind kind = route->kinds[route->handled];
        rsc_probe_received(actor->to[actor->last_source].link, kind, bytes_of(kind));
        rsc_probe_begin(actor->workers[0], kinds.handlers, 0);
        rsc_probe_step(actor->workers[0], kind);
        return route;
    }
    return NULL;
}

static void end_handler(uint32_t target, struct route *route, int64_t ns)
{
    struct actor *actor = &actors[target];
    size_t index = route->handled++;
    rsc_probe_handled(actor->to[actor->last_source].link, actor->workers[0], route->kinds[index],
                      bytes_of(route->kinds[index]), INT64_MIN, (uint64_t)ns);
    rsc_probe_end(actor->workers[0], true);
    rsc_probe_acknowledged(route->link, &route->stamps[index],
                           route->handled < route->queued ? &route->stamps[index + 1] : NULL, 0);
}

void stage_handle(unsigned targets, int64_t halo_ns)
{
    for (bool any = true; any;) {
        struct route *routes[STAGE_NODES];
        int64_t ns = 0;
        any = false;
        EACH_NODE (node) {
            routes[node] = targets >> node & 1 ? begin_handler(node) : NULL;
            any |= routes[node] != NULL;
            if (routes[node] && routes[node]->kinds[routes[node]->handled] == kinds.halo)
                ns = halo_ns;
        }
        sim_run(ns);
        EACH_NODE (node) {
            if (routes[node])
                end_handler(node, routes[node], ns);
        }
    }
}

void stage_arrive(uint32_t node, rsc_event precondition)
{
    struct rsc_arrival arrival;
    rsc_probe_arrive(sim_profiler(node), false, precondition, RSC_NO_EVENT, &arrival);
    rsc_probe_merge(barrier, &arrivals, &arrival);
}

void stage_trigger(void)
{
    rsc_probe_trigger(barrier, &arrivals, false);
    arrivals = (struct rsc_arrival){0};
}
