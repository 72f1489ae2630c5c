#include "test/tools/odd_jobs.h"

#include <stdio.h>

#include "base/hash.h"
#include "tools/load/catalog.h"

#define KEPT_FROM_NS RSCI_SECOND
#define KEPT_BIN_NS (100 * RSCI_MS)

enum {
    WORKER,
    PROCESSOR,
    ITEM = 1,
    VAST_STEPS = 160
};

static void add_names(struct forge *forge)
{
    FORGE(forge, THREAD, thread, 0, WORKER, RSC_ROLE_WORKER, .name = "worker 0");
    FORGE(forge, THREAD, thread, 0, PROCESSOR, RSC_ROLE_PROCESSOR, .name = "cpu 0");
    FORGE(forge, KIND, kind, 0, ITEM, RSC_KIND_WORK, 0, "item");
}

struct forge plain_node(uint32_t node, uint32_t nodes, enum rsc_level level)
{
    struct forge forge = forge_begin(FORGED_RUN, node, nodes, level);
    add_names(&forge);
    return forge;
}

static void save_unfinished(struct forge *forge)
{
    char name[64];
    snprintf(name, sizeof name, RSCI_RUN_ID_FORMAT "-%" PRIu32 RSCI_LOG_SUFFIX,
             forge->header.run_id, forge->header.node);
    forge_chunk(forge);
    forge_file(name, forge->file.data, forge->file.size);
    rsci_batch_fini(&forge->batch);
    rsci_buffer_fini(&forge->file);
}

void partial_job(void)
{
    for (uint32_t node = 0; node < 4; node += 2) {
        struct forge forge = sample_node(node, 4, RSC_LEVEL_BINNED);
        sample_save(&forge);
    }
    const int64_t killed = 500 * RSCI_MS;
    struct forge forge = plain_node(1, 4, RSC_LEVEL_BINNED);
    FORGE(&forge, THREAD_TIME, thread_time, killed, WORKER, killed / 10, 0,
          .asleep_ns = killed / 10 * 9);
    FORGE(&forge, THREAD_TIME, thread_time, killed, PROCESSOR, killed / 5 * 4, 0,
          .asleep_ns = killed / 5);
    FORGE(&forge, AUDIT, audit, .time = killed);
    save_unfinished(&forge);
}

/* The worker was busy all the time up to `KEPT_FROM_NS`, and for a tenth of it since. */
static void add_kept_chunk(struct forge *forge, enum rsci_chunk_role role, int64_t time,
                           int64_t audit_time)
{
    uint64_t busy_ns = (uint64_t)(KEPT_FROM_NS + (time - KEPT_FROM_NS) / 10);
    if (role == RSCI_CHUNK_RECAP) {
        FORGE(forge, RUN, run, .nodes = 2, .interval_ns = KEPT_BIN_NS,
              .bgwork_level = RSC_LEVEL_BINNED, .network_level = RSC_LEVEL_BINNED);
        add_names(forge);
    }
    if (role == RSCI_CHUNK_RECAP && forge->header.node == 0)
        FORGE(forge, EPISODE, episode, KEPT_FROM_NS / 2, 0, .peer = 1);
    FORGE(forge, THREAD_TIME, thread_time, time, WORKER, busy_ns, 0,
          .asleep_ns = (uint64_t)time - busy_ns);
    FORGE(forge, AUDIT, audit, .time = audit_time);
    forge->header.role = role;
    forge_chunk(forge);
}

void kept_job(void)
{
    for (uint32_t node = 0; node < 2; node++) {
        struct forge forge = {.header = {.run_id = FORGED_RUN, .node = node, .sequence = 50}};
        int64_t time = KEPT_FROM_NS;
        add_kept_chunk(&forge, RSCI_CHUNK_RECAP, time, time - KEPT_BIN_NS);
        for (int bin = 1; bin <= 4; bin++) {
            time += KEPT_BIN_NS;
            add_kept_chunk(&forge, RSCI_CHUNK_ORDINARY, time, time);
            if (bin == 2)
                add_kept_chunk(&forge, RSCI_CHUNK_RECAP, time, time);
        }
        forge_save(&forge, time);
    }
}

void frozen_job(void)
{
    for (uint32_t node = 0; node < 2; node++) {
        struct forge forge = plain_node(node, 2, RSC_LEVEL_BINNED);
        FORGE(&forge, PULSE, pulse, .time = 9 * RSCI_SECOND,
              .stalled_ns = (uint64_t)((7 + node) * RSCI_SECOND));
        save_unfinished(&forge);
    }
}

void odd_names_job(void)
{
    const int64_t end = 100 * RSCI_MS;
    const enum rsc_level level = RSC_LEVEL_BINNED;
    struct forge forge = {.header = {.run_id = FORGED_RUN}};
    FORGE(&forge, RUN, run, .nodes = 1, .program = ODD_NAME, .command = ODD_NAME, .host = ODD_NAME,
          .version = RSC_VERSION, .interval_ns = end, .bgwork_level = level,
          .barrier_level = level);
    FORGE(&forge, META, meta, 0, ODD_NAME, .value = ODD_NAME);
    FORGE(&forge, SET, set, 0, ODD_NAME, RSC_SET_GROUP, .change = RSCI_SET_JOINED);
    FORGE(&forge, THREAD, thread, 0, WORKER, RSC_ROLE_WORKER, .name = ODD_NAME);
    FORGE(&forge, KIND, kind, 0, ITEM, RSC_KIND_WORK, 0, ODD_NAME);
    FORGE(&forge, THREAD_TIME, thread_time, end, WORKER, end / 4, 0, end / 4 * 3,
          .descheduled_ns = RSCI_ABSENT);
    FORGE(&forge, KIND_TIME, kind_time, end, ITEM, 1, .busy_ns = end / 4);
    FORGE(&forge, BARRIER, barrier, end, SAMPLE_BARRIER, ODD_NAME, 1, .measured = 1);
    forge_save(&forge, end);
}

static void add_vast_steps(struct forge *forge, uint32_t nodes)
{
    const uint64_t step_ns = VAST_NS / VAST_STEPS;
    uint32_t node = forge->header.node;
    uint64_t task_ns = 0;
    uint64_t work_ns = 0;
    for (uint64_t step = 1; step <= VAST_STEPS; step++) {
        uint64_t chance = rsci_hash_number(step << 32 | node);
        uint64_t now = step * step_ns;
        task_ns +=
            node == VAST_LATE_NODE ? step_ns / 100 * 95 : step_ns / 3 + chance % (step_ns / 8);
        work_ns += chance % (step_ns / 5);
        FORGE(forge, THREAD_TIME, thread_time, now, WORKER, work_ns, work_ns / 3,
              now - work_ns - work_ns / 3 - work_ns / 50, .descheduled_ns = work_ns / 50);
        FORGE(forge, THREAD_TIME, thread_time, now, PROCESSOR, task_ns, 0,
              now - task_ns - work_ns / 70, work_ns / 70, .ready_tasks = chance % 7);
        FORGE(forge, KIND_TIME, kind_time, now, ITEM, step, .busy_ns = work_ns);
        FORGE(forge, TRAFFIC, traffic, now, (node + 1) % nodes, .queued = work_ns / RSCI_MS,
              .queued_bytes = work_ns, .acknowledged = work_ns / RSCI_MS);
        if (node > 0)
            continue;
        FORGE(forge, BARRIER, barrier, now, SAMPLE_BARRIER, "step", step, step, now / 2,
              step_ns / 2);
        FORGE(forge, BARRIER_LATE, barrier_late, now, SAMPLE_BARRIER, VAST_LATE_NODE, step,
              .lead_ns = now / 2);
    }
}

void vast_job(uint32_t nodes)
{
    for (uint32_t node = 0; node < nodes; node++) {
        struct forge forge = {.header = {.run_id = FORGED_RUN, .node = node}};
        const enum rsc_level level = RSC_LEVEL_BINNED;
        char host[32];
        snprintf(host, sizeof host, "host%u", node / 8);
        FORGE(&forge, RUN, run, .nodes = nodes, .program = "vast", .command = "vast", .host = host,
              .version = RSC_VERSION, .interval_ns = VAST_NS / VAST_STEPS, .ops_level = level,
              .bgwork_level = level, .network_level = level, .barrier_level = level);
        add_names(&forge);
        add_vast_steps(&forge, nodes);
        forge_save(&forge, VAST_NS);
    }
}
