/* Job time as the reader of the logs sees it: simulated jobs against the true time, and forged logs
 * for what causality does. */
#include <stdlib.h>

#include "test/sim/job.h"
#include "test/sim/random.h"
#include "test/tools/forge.h"
#include "tools/load/merge.h"

enum {
    NODES = 10, /* node 9 learns its time from node 1 */
    WIRE_NS = 1000
};

static const struct trouble {
    int64_t drift_ppm;
    int64_t lopsided_ns; /* how much longer a ping takes than its reply */
    int64_t step_ns;     /* of node 2's clock, half way */
    int64_t most_bound_ns;
} troubles[] = {
    {.most_bound_ns = 20 * RSCI_US},
    {.drift_ppm = 100, .most_bound_ns = 20 * RSCI_US},
    {.drift_ppm = 100, .lopsided_ns = 60 * RSCI_US, .most_bound_ns = 250 * RSCI_US},
    {.drift_ppm = 100, .step_ns = 3 * RSCI_MS, .most_bound_ns = 4 * RSCI_MS},
    {.drift_ppm = 100, .step_ns = -3 * RSCI_MS, .most_bound_ns = 4 * RSCI_MS},
    {.step_ns = 20 * RSCI_SECOND, .most_bound_ns = 21 * RSCI_SECOND},
    {.step_ns = -900 * RSCI_SECOND, .most_bound_ns = RSCI_SECOND},
};

/* Each message has the true time of its receipt for its size. Returns how many there were. */
static uint64_t chatter(struct trouble trouble)
{
    static rsc_link *links[NODES][NODES];
    rsc_recorder *recorders[NODES];
    rsc_kind kind = RSC_NO_KIND;
    sim_create((struct sim_plan){NODES, "-prof=trace", NULL});
    for (uint32_t node = 0; node < NODES; node++) {
        sim.nodes[node].ahead_ns = 5 * RSCI_MS * node;
        sim.nodes[node].drift_ppm = node == 0 ? 0 : trouble.drift_ppm * (node % 2 ? 1 : -1);
        sim.nodes[node].latency_ns = WIRE_NS + (node ? trouble.lopsided_ns : 0);
        recorders[node] = sim_recorder(node, RSC_ROLE_WORKER);
        kind = sim_kind(node, RSC_KIND_MESSAGE, "chat",
                        sim_kind(node, RSC_KIND_WORK, "handlers", RSC_NO_KIND));
        for (uint32_t peer = 0; peer < NODES; peer++)
            links[node][peer] = sim_link(node, peer);
    }
    sim_run(9 * RSCI_MS);
    const uint64_t messages = 4000;
    uint64_t seed = 3;
    for (uint64_t i = 0; i < messages; i++) {
        uint64_t source = random_below(&seed, NODES);
        uint64_t target = random_below(&seed, NODES);
        if (i == messages / 2) {
            sim.nodes[2].ahead_ns += trouble.step_ns;
            source = trouble.step_ns > 0 ? 2 : 0; /* the way that looks like going back in time */
            target = 2 - source;
        }
        struct rsc_send_stamp stamp;
        int64_t queued = rsc_probe_queued(links[source][target], kind, 0, &stamp);
        sim_run(WIRE_NS);
        rsc_probe_handled(links[target][source], recorders[target], kind, (uint64_t)sim.now, queued,
                          0);
        rsc_probe_acknowledged(links[source][target], &stamp, NULL, 0);
        sim_run(RSCI_MS);
    }
    sim_finish();
    return messages;
}

struct seen {
    uint64_t messages;
    uint64_t disorders;
    int64_t latest;
    int64_t worst_error_ns;
};

static bool see(void *context, uint32_t run, uint32_t node, const struct rsci_record *record)
{
    (void)run;
    (void)node;
    struct seen *seen = context;
    seen->disorders += record->time < seen->latest;
    seen->latest = record->time;
    if (record->type == RSCI_RECORD_MESSAGE) {
        seen->messages++;
        seen->disorders += record->time < record->message.queued;
        seen->worst_error_ns =
            RSCI_MAX(seen->worst_error_ns, llabs(record->time - (int64_t)record->message.bytes));
    }
    return true;
}

static json_int_t audited(const char *key)
{
    return json_integer_value(json_at(json_at(forged_report("run"), "audit"), key));
}

START_TEST(the_stated_bound_covers_the_truth_and_no_receipt_comes_before_its_send)
{
    struct trouble trouble = troubles[_i];
    uint64_t messages = chatter(trouble);
    struct rsci_run run;
    struct rsci_timeline timeline;
    struct seen seen = {.latest = INT64_MIN};
    ck_assert_ok(rsci_run_init(&run, "run", NULL));
    rsci_timeline_init(&timeline, &run, 1);
    rsci_merge(&timeline, &(struct rsci_progress){0}, see, &seen);
    rsci_timeline_fini(&timeline);
    rsci_run_fini(&run);

    ck_assert_uint_eq(seen.messages, messages);
    ck_assert_uint_eq(seen.disorders, 0);
    ck_assert_int_le(seen.worst_error_ns, audited("clock_error_ns"));
    ck_assert_int_le(audited("clock_error_ns"), trouble.most_bound_ns);
    ck_assert_int_eq(audited("clock_steps"), trouble.step_ns != 0);
    if (trouble.lopsided_ns || trouble.step_ns)
        ck_assert_int_gt(audited("receipts_moved"), 0);
    else if (!trouble.drift_ppm)
        ck_assert_int_eq(audited("receipts_moved"), 0);
}

START_TEST(a_summary_leaves_out_corrections_but_not_their_error)
{
    sim_create((struct sim_plan){2, "-prof=summary", NULL});
    sim.nodes[1].drift_ppm = 100;
    int64_t ahead_ns = sim.nodes[1].ahead_ns;
    sim_run(100 * RSCI_SECOND);
    sim_finish();
    struct rsci_run run;
    ck_assert_ok(rsci_run_init(&run, "run", NULL));
    const struct rsci_node_log *log = rsci_run_node(&run, 1);
    for (int64_t time = RSCI_MS; time < sim.now; time += 10 * RSCI_MS) {
        int64_t local = time + ahead_ns + time / 10000;
        ck_assert_int_le(llabs(rsci_node_job_time(log, local) - time), log->clock_error_ns);
    }
    ck_assert_int_lt(log->clock_error_ns, 100 * RSCI_US);
    rsci_run_fini(&run);
}

static struct forge traced(uint32_t node)
{
    struct forge forge = forge_begin(FORGED_RUN, node, 3, RSC_LEVEL_TRACE);
    FORGE(&forge, CLOCK, clock, .time = 1);
    return forge;
}

START_TEST(a_moved_receipt_takes_its_effects_along_even_on_other_nodes)
{
    struct forge forge = traced(2);
    FORGE(&forge, SPAN, span, .time = 390, .thread = 1);
    FORGE(&forge, MESSAGE, message, .time = 420, .source = 0, .queued = 500, .handler_ns = 20);
    FORGE(&forge, SPAN, span, .time = 430, .thread = 2);
    FORGE(&forge, SPAN, span, .time = 530, .thread = 3);
    forge_save(&forge, 1000);
    /* Node 2 sent this after its receipt, and by the clocks alone it is in order. */
    forge = traced(1);
    FORGE(&forge, MESSAGE, message, .time = 460, .source = 2, .queued = 440);
    FORGE(&forge, SPAN, span, .time = 470, .thread = 4);
    forge_save(&forge, 1000);

    struct command dump = RSCOPE("dump", FORGED_LOGS);
    ck_assert_contains(dump.out, "0.000000390 node 2 span weight=0 thread=1 ");
    ck_assert_contains(dump.out, "0.000000520 node 2 message ");
    ck_assert_contains(dump.out, "0.000000520 node 2 span weight=0 thread=2 ");
    ck_assert_contains(dump.out, "0.000000530 node 2 span weight=0 thread=3 ");
    ck_assert_contains(dump.out, "0.000000520 node 1 message weight=0 thread=0 source=2 kind=none "
                                 "bytes=0 queued=0.000000520 ");
    ck_assert_contains(dump.out, "0.000000520 node 1 span weight=0 thread=4 ");
    ck_assert_contains(dump.err, "before their causes: 1\n");
    ck_assert_contains(forged_screen(FORGED_LOGS), "1 receipt moved up");
}

START_TEST(a_cause_far_ahead_moves_only_its_own_record)
{
    struct forge forge = traced(0);
    FORGE(&forge, OPERATION, operation, .time = 50, .created = RSCI_SECOND, .ready = 20,
          .started = RSCI_ABSENT, .ended = 40);
    FORGE(&forge, NOTIFIED, notified, .time = 55, .triggered = 2 * RSCI_SECOND);
    FORGE(&forge, SPAN, span, .time = 60);
    forge_save(&forge, 3 * RSCI_SECOND);
    const char *dump = RSCOPE("dump", FORGED_LOGS).out;
    ck_assert_contains(dump, "0.000000060 node 0 span ");
    ck_assert_contains(dump, "created=1.000000000 ready=1.000000000 started=absent "
                             "ended=1.000000000\n2.000000000 node 0 notified ");
    assert_json_at(forged_report(FORGED_LOGS), "audit.receipts_moved", "2");
}

SUITE(job_time)
{
    TCase *tests = sim_add_case(suite, "job_time");
    tcase_add_loop_test(tests,
                        the_stated_bound_covers_the_truth_and_no_receipt_comes_before_its_send, 0,
                        RSCI_COUNT_OF(troubles));
    tcase_add_test(tests, a_summary_leaves_out_corrections_but_not_their_error);
    tcase_add_test(tests, a_moved_receipt_takes_its_effects_along_even_on_other_nodes);
    tcase_add_test(tests, a_cause_far_ahead_moves_only_its_own_record);
}
