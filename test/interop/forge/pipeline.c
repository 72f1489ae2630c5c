/* The job of three nodes that main.c describes, at each level. */
#include "test/interop/forge/ledger.h"

/* The events that node 0 makes. */
enum {
    MAIN = 1,
    A_READY,
    B_READY,
    FILL,
    PRODUCE,
    COPY,
    USER_EVENT,
    MERGER,
    CONSUME,
    A_RELEASE
};

#define OF_MAIN(event) EVENT_OF(0, event)
#define REDUCE EVENT_OF(1, 1)
#define STEP BARRIER_OF(0, 1)
#define A INSTANCE_OF(0, 1)
#define B INSTANCE_OF(1, 1)

#define OPERATION(ledger, type, name, ...)                                                 \
    ledger_operation(ledger, (struct rsci_operation_record){                               \
                                 .weight = 1,                                              \
                                 .op_type = RSC_OP_TYPE_##type,                            \
                                 .kind = ledger_kind(ledger, RSC_KIND_OPERATION, name, 0), \
                                 __VA_ARGS__})
#define TIMES(made, could_start, from, to) \
    .created = (made), .ready = (could_start), .started = (from), .ended = (to)
#define LINKS(own, after) \
    .finish = OF_MAIN(own), .precondition = OF_MAIN(after), .creator = OF_MAIN(MAIN)

static void add_region(struct ledger *ledger, const char *name, int from, int to)
{
    ledger_add(ledger, ledger_kind(ledger, RSCI_KIND_REGION, name, 0), from, to, 1);
}

static void add_main(struct ledger *ledger)
{
    struct forge *forge = &ledger->forge;
    OPERATION(ledger, TASK, "main", .finish = OF_MAIN(MAIN), TIMES(10, 10, 10, 390));
    ledger_add(ledger, ledger->kinds, 10, 30, 1);
    ledger_add(ledger, ledger->kinds, 300, 390, 1);
    if (ledger_keeps(ledger, 300))
        FORGE(forge, WAIT, wait, ledger_local(ledger, 300), 1, OF_MAIN(MAIN), STEP + 1,
              ledger_local(ledger, 30), ledger_local(ledger, 298));
    if (ledger->end < RUN_MS) {
        FORGE(forge, CENSUS, census, ledger_local(ledger, ledger->end), .entries = 1);
        FORGE(forge, ENTRY, entry, ledger_local(ledger, ledger->end), RSC_ENTRY_TASK, STEP + 1,
              OF_MAIN(MAIN), "main", .name = "step", .generation = 1);
    }
    if (ledger_keeps(ledger, 141)) {
        FORGE(forge, TRIGGER, trigger, ledger_local(ledger, 140), 1, OF_MAIN(USER_EVENT), 0,
              OF_MAIN(COPY), OF_MAIN(MAIN), ledger_local(ledger, 17), 0);
        FORGE(forge, TRIGGER, trigger, ledger_local(ledger, 141), 1, OF_MAIN(MERGER), 1,
              OF_MAIN(USER_EVENT), OF_MAIN(MAIN), ledger_local(ledger, 18), 0);
    }
    if (ledger_keeps(ledger, 296))
        FORGE(forge, GENERATION, generation, ledger_local(ledger, 296), 1, STEP, 1, .last_node = 2,
              .operation = REDUCE, .first_arrived = MS(25), .arrived = MS(280), .received = MS(295),
              .called = MS(280));
}

static void add_node_0(struct ledger *ledger)
{
    add_main(ledger);
    OPERATION(ledger, ALLOCATION, "allocation", .finish = OF_MAIN(A_READY),
              .creator = OF_MAIN(MAIN), TIMES(11, 11, 11, 12), .target_memory = MEMORY_OF(0, 0),
              .target_instance = A, .bytes = RSCI_MIB);
    OPERATION(ledger, RELEASE, "release", .finish = OF_MAIN(A_RELEASE), .creator = OF_MAIN(MAIN),
              TIMES(349, 349, 349, 350), .target_memory = MEMORY_OF(0, 0), .target_instance = A);
    OPERATION(ledger, FILL, "fill", LINKS(FILL, A_READY), TIMES(13, 13, 14, 20),
              .target_memory = MEMORY_OF(0, 0), .target_instance = A, .bytes = RSCI_MIB);
    OPERATION(ledger, TASK, "produce", LINKS(PRODUCE, FILL), TIMES(15, 20, 40, 100));
    ledger_add(ledger, ledger->kinds, 40, 100, 1);
    OPERATION(ledger, COPY, "copy", LINKS(COPY, PRODUCE), TIMES(16, 100, 102, 140),
              .source_memory = MEMORY_OF(0, 0), .target_memory = MEMORY_OF(1, 0),
              .source_instance = A, .target_instance = B, .bytes = RSCI_MIB);
    ledger_add(ledger, ledger_kind(ledger, RSC_KIND_WORK, "copies", 0), 110, 140, 1);
    add_region(ledger, "solve", 45, 95);
    add_region(ledger, "kernel", 50, 70);
}

static void add_node_1(struct ledger *ledger)
{
    OPERATION(ledger, ALLOCATION, "allocation", .finish = OF_MAIN(B_READY),
              .creator = OF_MAIN(MAIN), TIMES(12, 13, 13, 14), .target_memory = MEMORY_OF(1, 0),
              .target_instance = B, .bytes = RSCI_MIB);
    OPERATION(ledger, TASK, "consume", LINKS(CONSUME, MERGER), TIMES(19, 145, 150, 220));
    ledger_add(ledger, ledger->kinds, 150, 220, 1);
    add_region(ledger, "solve", 155, 215);
}

static void add_node_2(struct ledger *ledger)
{
    OPERATION(ledger, TASK, "reduce", .finish = REDUCE, .precondition = OF_MAIN(CONSUME),
              .creator = OF_MAIN(CONSUME), TIMES(200, 225, 230, 290));
    ledger_add(ledger, ledger->kinds, 230, 290, 1);
    add_region(ledger, "solve", 235, 285);
    if (ledger_keeps(ledger, 370))
        FORGE(&ledger->forge, GAP, gap, ledger_local(ledger, 370), ledger_local(ledger, 360),
              WORKER, 7);
}

static void add_ticks(struct ledger *ledger)
{
    uint64_t tick = ledger_kind(ledger, RSC_KIND_OPERATION, "tick", 0);
    for (int i = 0; i < 10; i++) {
        int start = 20 + 5 * i;
        ledger_operation(ledger,
                         (struct rsci_operation_record){
                             .weight = ledger_add(ledger, tick, start, start + 2, i % 5 ? 0 : 5),
                             .op_type = RSC_OP_TYPE_TASK,
                             .kind = tick,
                             .finish = EVENT_OF(ledger->node, 100 + i),
                             TIMES(start, start, start, start + 2)});
    }
    if (ledger_keeps(ledger, 299))
        FORGE(&ledger->forge, NOTIFIED, notified, ledger_local(ledger, 299), 1, STEP, 1, MS(296));
}

static void add_episodes(struct ledger *ledger, uint64_t halo, int time)
{
    if (ledger->node == 0 || (time != 200 && time != 300))
        return;
    bool is_real = ledger->node == 1;
    int end = time == 200 ? 200 : 260;
    uint64_t peer = (ledger->node + 1) % ledger->nodes;
    if (is_real || ledger->end == RUN_MS)
        FORGE(&ledger->forge, EPISODE, episode, ledger_local(ledger, end),
              ledger_local(ledger, 160), peer, .ongoing = time == 200,
              .peak_age_ns = time == 200 ? MS(40) : MS(80), .peak_backlog_bytes = 8192,
              .kinds = FORGED_LIST(halo, 2, 8192), .withdrawn = !is_real && time == 300);
    if (is_real)
        FORGE(&ledger->forge, LINK, link, ledger_local(ledger, time), peer, time == 200 ? 8192 : 0,
              8192, time == 200 ? MS(40) : MS(80), NULL);
}

static void add_barrier(struct ledger *ledger, int time)
{
    int64_t now = ledger_local(ledger, time);
    uint64_t done = time >= 300;
    if (ledger->node == 0)
        FORGE(&ledger->forge, BARRIER, barrier, now, STEP, "step", done, done, done * MS(255),
              done * MS(255));
    else if (done)
        FORGE(&ledger->forge, BARRIER_NOTICES, barrier_notices, now, STEP, 1, MS(3), MS(3));
    if (ledger->node == 0 && done && ledger->level >= RSC_LEVEL_BINNED)
        FORGE(&ledger->forge, BARRIER_LATE, barrier_late, now, STEP, 2, 1, MS(70), 1, MS(70), 0,
              REDUCE, MS(280), MS(295), MS(296));
}

static void add_totals(struct ledger *ledger, uint64_t halo)
{
    uint64_t residual = ledger_kind(ledger, RSCI_KIND_COUNTER, "residual", 0);
    int64_t value = 1000;
    for (int time = BIN_MS; time <= RUN_MS; time += BIN_MS, value /= 10) {
        if (!ledger_totals(ledger, time))
            continue;
        int64_t now = ledger_local(ledger, time);
        uint64_t instances = ledger->node == 1 || (ledger->node == 0 && time < 350);
        FORGE(&ledger->forge, MEMORY, memory, now, MEMORY_OF(ledger->node, 0), "system",
              64 * RSCI_MIB, instances * RSCI_MIB, ledger->node < 2 ? RSCI_MIB : 0, instances);
        FORGE(&ledger->forge, COUNTER, counter, now, residual, value);
        add_episodes(ledger, halo, time);
        add_barrier(ledger, time);
    }
}

static void forge_node(uint32_t node, enum rsc_level level, int end)
{
    static void (*const add_own[])(struct ledger * ledger) = {add_node_0, add_node_1, add_node_2};
    struct ledger ledger;
    ledger_begin(&ledger, node, 3, level, end);
    ledger_threads(&ledger, "cpu 0", "worker 0");
    int64_t start = ledger_local(&ledger, 0);
    FORGE(&ledger.forge, META, meta, start, "case", "forged", RSC_VALUE_TEXT, RSCI_BY_FLAG);
    FORGE(&ledger.forge, META, meta, start, "size", "1024", RSC_VALUE_INTEGER, RSCI_BY_PROGRAM);
    FORGE(&ledger.forge, META, meta, start, "fom", "2.5", RSC_VALUE_REAL, RSCI_BY_PROGRAM);
    uint64_t network = ledger_kind(&ledger, RSC_KIND_WORK, "network", 0);
    uint64_t halo = ledger_kind(&ledger, RSC_KIND_MESSAGE, "halo", network);
    for (int from = 50; from < RUN_MS; from += BIN_MS) {
        ledger_add(&ledger, network, from, from + 5, from == 50 ? 4 : 0);
        ledger_add(&ledger, halo, from + 1, from + 3, from == 50 ? 4 : 0);
    }
    add_own[node](&ledger);
    if (node > 0)
        add_ticks(&ledger);
    add_totals(&ledger, halo);
    ledger_save(&ledger);
}

static void forge_job(enum rsc_level level, int end)
{
    for (uint32_t node = 0; node < 3; node++)
        forge_node(node, level, end);
}

void forge_traced(void)
{
    forge_job(RSC_LEVEL_TRACE, RUN_MS);
}

void forge_killed(void)
{
    forge_job(RSC_LEVEL_TRACE, 200);
}

void forge_partial(void)
{
    forge_node(0, RSC_LEVEL_TRACE, RUN_MS);
    forge_node(2, RSC_LEVEL_TRACE, RUN_MS);
}

void forge_binned(void)
{
    forge_job(RSC_LEVEL_BINNED, RUN_MS);
}

void forge_summary(void)
{
    forge_job(RSC_LEVEL_SUMMARY, RUN_MS);
}

void forge_sampled(void)
{
    forge_job(RSC_LEVEL_SAMPLED, RUN_MS);
}
