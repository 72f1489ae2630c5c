#include "test/tools/sample_job.h"

enum {
    BINS = 10,
    WORKER = 0,
    PROCESSOR = 1
};

uint64_t sample_kind_id(const struct forge *forge, enum sample_kind kind)
{
    return 1 + (kind + forge->header.node) % SAMPLE_TASK;
}

int64_t sample_local_ms(const struct forge *forge, int64_t job_ms)
{
    return (job_ms - forge->header.node) * RSCI_MS;
}

static void add_names(struct forge *forge)
{
    int64_t now = sample_local_ms(forge, 0);
    uint64_t handlers = sample_kind_id(forge, SAMPLE_HANDLERS);
    FORGE(forge, META, meta, now, "grid", .value = "512");
    FORGE(forge, CLOCK, clock, now, -now, .error_ns = 1000 * (int64_t)forge->header.node);
    FORGE(forge, KIND, kind, now, sample_kind_id(forge, SAMPLE_POLL), RSC_KIND_WORK, 0, "poll");
    FORGE(forge, KIND, kind, now, handlers, RSC_KIND_WORK, 0, "handlers");
    FORGE(forge, KIND, kind, now, sample_kind_id(forge, SAMPLE_HALO), RSC_KIND_MESSAGE, handlers,
          "halo");
    FORGE(forge, KIND, kind, now, sample_kind_id(forge, SAMPLE_ACK), RSC_KIND_MESSAGE, handlers,
          "ack");
    FORGE(forge, KIND, kind, now, sample_kind_id(forge, SAMPLE_TASK), RSC_KIND_OPERATION, 0,
          "step");
    FORGE(forge, THREAD, thread, now, WORKER, RSC_ROLE_WORKER, .name = "worker 0");
    FORGE(forge, THREAD, thread, now, PROCESSOR, RSC_ROLE_PROCESSOR, .name = "cpu 0");
}

static void add_work(struct forge *forge, uint64_t bins, int64_t now)
{
    const uint64_t ms = RSCI_MS;
    uint64_t busy = (10 * bins + 40 * (bins >= 5) + 40 * (bins >= 6)) * ms;
    FORGE(forge, THREAD_TIME, thread_time, now, WORKER, busy, 20 * bins * ms, 78 * bins * ms - busy,
          2 * bins * ms, .current_ns = RSCI_ABSENT);
    FORGE(forge, THREAD_TIME, thread_time, now, PROCESSOR, 80 * bins * ms, 0, 20 * bins * ms, 0,
          .current_ns = RSCI_ABSENT);
    const struct {
        enum sample_kind kind;
        uint64_t busy_ns;
    } kinds[] = {{SAMPLE_POLL, busy / 4},
                 {SAMPLE_HANDLERS, busy / 4 * 3},
                 {SAMPLE_HALO, busy / 2},
                 {SAMPLE_ACK, busy / 4},
                 {SAMPLE_TASK, 80 * bins * ms}};
    for (size_t i = 0; i < RSCI_COUNT_OF(kinds); i++)
        FORGE(forge, KIND_TIME, kind_time, now, sample_kind_id(forge, kinds[i].kind), 10 * bins,
              kinds[i].busy_ns, .longest_ns = ms + forge->header.node, .wait_ns = 50000 * bins,
              .longest_wait_ns = 9000, .empty_polls = bins);
}

static void add_traffic(struct forge *forge, uint32_t nodes, uint64_t bins, int64_t now)
{
    uint64_t next = (forge->header.node + 1) % nodes;
    uint64_t previous = (forge->header.node + nodes - 1) % nodes;
    uint64_t halos = 10 * bins + 20 * (bins >= 3);
    uint64_t halo = sample_kind_id(forge, SAMPLE_HALO);
    uint64_t ack = sample_kind_id(forge, SAMPLE_ACK);
    FORGE(forge, TRAFFIC, traffic, now, next, halo, .queued = halos, .queued_bytes = 1000 * halos);
    FORGE(forge, TRAFFIC, traffic, now, next, ack, .queued = bins, .queued_bytes = 10 * bins);
    FORGE(forge, TRAFFIC, traffic, now, previous, halo, .handled = halos,
          .handled_bytes = 1000 * halos);
    FORGE(forge, TRAFFIC, traffic, now, previous, ack, .handled = bins, .handled_bytes = 10 * bins);
    FORGE(forge, LINK, link, now, next, .peak_age_ns = (forge->header.node + 1) * 100000);
}

static void add_barrier(struct forge *forge, enum rsc_level level, int64_t now)
{
    const int64_t arrived = 450 * RSCI_MS;
    uint64_t node = forge->header.node;
    if (node > 0) {
        FORGE(forge, BARRIER_NOTICES, barrier_notices, now, SAMPLE_BARRIER, 100, 3000000,
              90000 * node);
        return;
    }
    FORGE(forge, BARRIER, barrier, now, SAMPLE_BARRIER, "residual", 100, 100, 200 * RSCI_MS,
          9 * RSCI_MS);
    if (level < RSC_LEVEL_BINNED)
        return;
    FORGE(forge, BARRIER_LATE, barrier_late, now, SAMPLE_BARRIER, 0, 25, 50 * RSCI_MS, 42,
          8 * RSCI_MS, 0xe1, 0xf2, arrived, arrived + 20000, arrived + 23000);
    FORGE(forge, BARRIER_LATE, barrier_late, now, SAMPLE_BARRIER, 1, 75, 75 * RSCI_MS, 7,
          3 * RSCI_MS, 0, 0, RSCI_ABSENT, RSCI_ABSENT, RSCI_ABSENT);
}

struct forge sample_node(uint32_t node, uint32_t nodes, enum rsc_level level)
{
    struct forge forge = forge_begin(FORGED_RUN, node, nodes, level);
    add_names(&forge);
    if (level == RSC_LEVEL_OFF)
        return forge;
    for (uint64_t bins = level == RSC_LEVEL_SUMMARY ? BINS : 1; bins <= BINS; bins++) {
        int64_t now = sample_local_ms(&forge, 100 * (int64_t)bins);
        add_work(&forge, bins, now);
        add_traffic(&forge, nodes, bins, now);
        if (bins % 5 == 0)
            forge_chunk(&forge);
    }
    add_barrier(&forge, level, sample_local_ms(&forge, 1000));
    return forge;
}

void sample_save(struct forge *forge)
{
    forge_save(forge, sample_local_ms(forge, 1000));
}

void sample_job(uint32_t nodes, enum rsc_level level)
{
    for (uint32_t node = 0; node < nodes; node++) {
        struct forge forge = sample_node(node, nodes, level);
        sample_save(&forge);
    }
}
