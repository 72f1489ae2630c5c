#include "test/tools/steady_job.h"

#include <stdio.h>
#include <sys/stat.h>

#include "tools/load/figures.h"

#define BARRIER 0x2000000000000001U
#define NEVER RSCI_FARTHEST_NS

enum {
    SWEEP = 1,
    HANDLERS,
    HALO
};

struct steady_job steady;

static struct {
    int64_t until;
    uint32_t sequence;
    const char *infix;
} logs;

void steady_start(uint32_t nodes)
{
    static struct rsci_judging judging;
    ck_assert(
        rsci_judging_read(&(struct rsci_arguments){.syntax = &(struct rsci_syntax){0}}, &judging));
    steady = (struct steady_job){.nodes = nodes,
                                 .nodes_in_full = nodes,
                                 .task = "sweep",
                                 .host = "far",

                                 .straggler = RSCI_NO_NODE,
                                 .straggles_until = NEVER,
                                 .jammed = RSCI_NO_NODE,
                                 .jammed_until = NEVER,
                                 .silent = RSCI_NO_NODE,
                                 .silent_until = NEVER,
                                 .completes_until = NEVER};
    logs.infix = "";
    mkdir(FORGED_LOGS, 0700);
    rsci_top_watch_init(&steady.watch, FORGED_LOGS, FORGED_RUN, STEADY_WINDOW_NS, &judging);
}

static int64_t local(const struct forge *forge, int64_t time)
{
    return time + forge->header.node * RSCI_SECOND;
}

static uint64_t straggled_ns(int64_t time)
{
    return (uint64_t)RSCI_MAX(RSCI_MIN(time, steady.straggles_until) - steady.straggles_from, 0);
}

static uint64_t task_ns(const struct forge *forge, int64_t time)
{
    return (uint64_t)time / 2 +
           (forge->header.node == steady.straggler ? straggled_ns(time) * 2 / 5 : 0);
}

static void add_run(struct forge *forge, int64_t time)
{
    FORGE(forge, RUN, run, local(forge, time), steady.nodes, (uint64_t)(STEADY_UNIX_NS + time),
          "solver", "solver -prof", steady.host, steady.process, RSC_VERSION, STEADY_BIN_NS,
          RSC_LEVEL_BINNED, RSC_LEVEL_BINNED, RSC_LEVEL_BINNED, RSC_LEVEL_BINNED,
          .send_evidence = steady.send_evidence);
    FORGE(forge, CLOCK, clock, .time = local(forge, time), .offset_ns = -local(forge, 0));
}

static void add_names(struct forge *forge, int64_t time)
{
    time = local(forge, time);
    FORGE(forge, KIND, kind, time, SWEEP, RSC_KIND_OPERATION, 0, steady.task);
    FORGE(forge, KIND, kind, time, HANDLERS, RSC_KIND_WORK, 0, "handlers");
    FORGE(forge, KIND, kind, time, HALO, RSC_KIND_MESSAGE, HANDLERS, "halo");
    FORGE(forge, THREAD, thread, time, 0, RSC_ROLE_PROCESSOR, "cpu 0", 1);
    FORGE(forge, THREAD, thread, time, 1, RSC_ROLE_WORKER, "worker 0", 0);
}

static void add_pulse(struct forge *forge, int64_t time)
{
    uint64_t ns = (uint64_t)time;
    FORGE(forge, PULSE, pulse, .time = local(forge, time), .unix_ns = STEADY_UNIX_NS + ns,
          .processor_busy_ns = task_ns(forge, time), .processor_wall_ns = ns,
          .worker_busy_ns = ns / 4, .worker_wall_ns = ns, .ready_tasks = 3,
          .stalled_ns = (uint64_t)RSCI_MAX(time - steady.completes_until, 0));
}

static void add_troubles(struct forge *forge, int64_t time)
{
    uint64_t generations = (uint64_t)(time / STEADY_BIN_NS);
    uint64_t late = steady.straggler == RSCI_NO_NODE ? 0 : straggled_ns(time) / STEADY_BIN_NS;
    FORGE(forge, BARRIER, barrier, time, BARRIER, "step", generations, generations,
          late * 40 * RSCI_MS, 40 * RSCI_MS);
    if (late > 0)
        FORGE(forge, BARRIER_LATE, barrier_late, .time = time, .barrier = BARRIER,
              .last_node = steady.straggler, .times_last = late, .lead_ns = late * 40 * RSCI_MS,
              .longest_lead_ns = 40 * RSCI_MS);
    if (steady.jammed != RSCI_NO_NODE && time > steady.jammed_from)
        FORGE(forge, EPISODE, episode, .time = RSCI_MIN(time, steady.jammed_until),
              .start = steady.jammed_from, .peer = steady.jammed,
              .ongoing = time < steady.jammed_until, .peak_age_ns = 300 * RSCI_MS,
              .peak_backlog_bytes = 30000, .kinds = FORGED_LIST(HALO, 30, 30000));
}

static void add_totals(struct forge *forge, int64_t time)
{
    uint32_t node = forge->header.node;
    int64_t now = local(forge, time);
    uint64_t ns = (uint64_t)time;
    uint64_t busy_ns = task_ns(forge, time);
    uint64_t halos = ns / (10 * RSCI_MS);
    FORGE(forge, THREAD_TIME, thread_time, .time = now, .thread = 0, .busy_ns = busy_ns,
          .asleep_ns = ns - busy_ns, .current = SWEEP, .current_ns = RSCI_MS, .ready_tasks = 3);
    FORGE(forge, THREAD_TIME, thread_time, .time = now, .thread = 1, .busy_ns = ns / 4,
          .polling_ns = ns - ns / 4, .descheduled_ns = RSCI_ABSENT);
    FORGE(forge, KIND_TIME, kind_time, .time = now, .kind = SWEEP, .count = ns / STEADY_BIN_NS,
          .busy_ns = busy_ns);
    for (uint64_t kind = HANDLERS; kind <= HALO; kind++)
        FORGE(forge, KIND_TIME, kind_time, .time = now, .kind = kind, .count = halos,
              .busy_ns = ns / 4);
    FORGE(forge, TRAFFIC, traffic, .time = now, .peer = (node + 1) % steady.nodes, .kind = HALO,
          .queued = halos + 2, .queued_bytes = (halos + 2) * 1000, .acknowledged = halos,
          .acknowledged_bytes = halos * 1000);
    FORGE(forge, TRAFFIC, traffic, .time = now, .peer = (node + steady.nodes - 1) % steady.nodes,
          .kind = HALO, .received = halos, .received_bytes = halos * 1000);
    FORGE(forge, MEMORY, memory, now, 1, "system", 4096, 1024, 2048, 1);
    if (node == 0)
        add_troubles(forge, time);
}

static bool is_silent(uint32_t node, int64_t time)
{
    return node == steady.silent && time > steady.silent_from && time < steady.silent_until;
}

const char *steady_log_path(uint32_t node, const char *infix)
{
    static char path[128];
    snprintf(path, sizeof path, FORGED_LOGS "/" RSCI_RUN_ID_FORMAT "-%" PRIu32 "%s" RSCI_LOG_SUFFIX,
             (uint64_t)FORGED_RUN, node, infix);
    return path;
}

static void append(struct forge *forge)
{
    FILE *file = fopen(steady_log_path(forge->header.node, logs.infix), "ae");
    ck_assert_ptr_nonnull(file);
    if (forge->file.size > 0)
        ck_assert_uint_eq(fwrite(forge->file.data, 1, forge->file.size, file), forge->file.size);
    ck_assert_int_eq(fclose(file), 0);
    rsci_buffer_fini(&forge->file);
    rsci_batch_fini(&forge->batch);
}

static struct forge forge_of(uint32_t node, uint32_t sequence)
{
    return (struct forge){.header = {.run_id = FORGED_RUN, .node = node, .sequence = sequence}};
}

void steady_log_until(int64_t time, unsigned bins)
{
    uint32_t sequence = logs.sequence;
    for (uint32_t node = 0; node < steady.nodes; node++) {
        struct forge forge = forge_of(node, logs.sequence);
        if (logs.sequence == 0 && !is_silent(node, 0)) {
            add_run(&forge, 0);
            forge_chunk(&forge);
            add_names(&forge, 0);
        }
        for (int64_t now = logs.until + STEADY_BIN_NS; now <= time; now += STEADY_BIN_NS) {
            if (is_silent(node, now))
                continue;
            add_totals(&forge, now);
            if (now / STEADY_BIN_NS % bins == 0 || now == time) {
                add_pulse(&forge, now);
                forge_chunk(&forge);
            }
        }
        sequence = RSCI_MAX(sequence, forge.header.sequence);
        append(&forge);
    }
    logs.until = time;
    logs.sequence = sequence;
}

void steady_rename_logs(const char *infix)
{
    logs.infix = infix;
}

void steady_finish_logs(void)
{
    for (uint32_t node = 0; node < steady.nodes; node++) {
        struct forge forge = forge_of(node, logs.sequence);
        FORGE(&forge, AUDIT, audit, .time = local(&forge, logs.until), .final = 1);
        if (!is_silent(node, logs.until))
            forge_chunk(&forge);
        append(&forge);
    }
}

static const struct rsci_top_picture *look(enum rsci_way way, struct rsc_bytes status, int64_t time,
                                           uint32_t focus)
{
    static struct rsci_top_picture *picture;
    rsci_top_picture_destroy(picture);
    picture = rsci_top_watch_take(&steady.watch, way, status, focus, STEADY_UNIX_NS + time);
    return picture;
}

const struct rsci_top_picture *steady_by_logs(int64_t time, uint32_t focus)
{
    return look(RSCI_NO_WAY, (struct rsc_bytes){0}, time, focus);
}

const struct rsci_top_picture *steady_by_status(int64_t time, uint32_t focus)
{
    struct forge forge = forge_of(0, 0);
    for (uint32_t node = 0; node < steady.nodes; node++) {
        forge.header = forge_of(node, 0).header;
        if (is_silent(node, time))
            continue;
        add_run(&forge, time);
        add_pulse(&forge, time);
        forge_chunk(&forge);
        if (node >= steady.nodes_in_full && node != steady.straggler)
            continue;
        add_names(&forge, time);
        add_totals(&forge, time);
        forge_chunk(&forge);
    }
    const struct rsci_top_picture *picture =
        look(RSCI_BY_FILES, rsci_buffer_bytes(&forge.file), time, focus);
    rsci_buffer_fini(&forge.file);
    rsci_batch_fini(&forge.batch);
    return picture;
}
