/* What a report says, and refrains from saying, when its host has no acknowledgements. */
#include <stdlib.h>

#include "test/model/modelled.h"
#include "test/tools/stage.h"

static void see_completions(struct rsc_host *host)
{
    host->send_evidence = RSC_EVIDENCE_COMPLETED;
}

static void see_no_sends(struct rsc_host *host)
{
    host->send_evidence = RSC_EVIDENCE_NONE;
}

static const struct {
    void (*adjust)(struct rsc_host *host);
    const char *evidence;
    const char *cause;
} hosts[] = {
    {NULL, "'acknowledged'", "'link'"},
    {see_completions, "'send-completed'", "null"},
};

START_TEST(only_acknowledgements_convict_a_link)
{
    stage_start_as("-prof", hosts[_i].adjust);
    stage_queue(1, 2, kinds.halo, 5);
    sim_run(RSCI_SECOND);
    stage_handle(1U << 2, 0);
    json_t *report = stage_report();
    assert_json_at(report, "network.evidence", hosts[_i].evidence);
    assert_findings(report, 1);
    assert_worst(report, "'congestion'", "2", hosts[_i].cause);
    ck_assert_int_eq(strstr(forged_screen(STAGE_LOGS), "has no acknowledgements") != NULL, _i);
}
END_TEST

START_TEST(without_sends_only_the_receiving_side_is_told)
{
    stage_start_as("-prof", see_no_sends);
    rsc_link *link = sim_link(2, 1);
    for (uint64_t wait_ms = 1; wait_ms <= 3; wait_ms++) {
        rsc_probe_received(link, kinds.ping, 10);
        rsc_probe_waited(link, kinds.ping, wait_ms * RSCI_MS);
        rsc_probe_handled(link, NULL, kinds.ping, 10, INT64_MIN, 5 * RSCI_US);
    }
    json_t *report = stage_report();
    assert_json_at(report, "network.evidence", "'not-measured'");
    assert_json_at(report, "network.judged", "false");
    assert_json_at(report, "network.episodes", "null");
    assert_json_at(report, "network.matrix", "null");
    assert_json_at(report, "audit.messages_sent", "null");
    assert_json_at(report, "network.kinds",
                   "[{'name': 'ping', 'sent': null, 'handled': {'messages': 3, 'bytes': 30},"
                   " 'handler_ns': 15000, 'wait_ns': 6000000}]");
    const char *screen = forged_screen(STAGE_LOGS);
    ck_assert_contains(screen, "When was the network congested? Not measured");
    ck_assert_contains(screen, " ping 3 30 B 2.00 ms 5.00 us ");
    ck_assert_contains(screen, "3 messages handled, sends not measured");
}
END_TEST

static void stage_receipts(void (*adjust)(struct rsc_host *host))
{
    stage_start_as("-prof", adjust);
    rsc_probe_received(sim_link(2, 1), kinds.ping, 10);
    rsc_probe_handled(sim_link(2, 1), NULL, kinds.ping, 10, INT64_MIN, 5 * RSCI_US);
    stage_report();
}

static bool file_has(const char *path, const char *text)
{
    char *contents = read_file(path);
    bool has_it = strstr(contents, text) != NULL;
    free(contents);
    return has_it;
}

START_TEST(sends_that_are_not_seen_are_left_out_of_exports_and_diffs)
{
    bool sees_sends = _i;
    stage_receipts(sees_sends ? see_completions : see_no_sends);
    const char *gauges = listed(MODEL(.path = STAGE_LOGS), "gauge");
    ck_assert_contains(gauges, "2: received");
    ck_assert_int_eq(strstr(gauges, "2: sent") != NULL, sees_sends);
    model_release();
    ck_assert_exits(RSCOPE("export", STAGE_LOGS, "--to", "cali", "-o", "run.cali"), 0);
    ck_assert_int_eq(file_has("run.cali", "Bytes sent/s"), sees_sends);
    ck_assert_exits(RUN("cp", "-r", STAGE_LOGS, "copy"), 0);
    struct command diff = RSCOPE("diff", STAGE_LOGS, "copy");
    ck_assert_exits(diff, 0);
    const char *left_out = strstr(diff.out, "so left out");
    ck_assert_int_eq(left_out && strstr(left_out, "bytes"), !sees_sends);
}
END_TEST

SUITE(evidence)
{
    TCase *reports = sim_add_case(suite, "reports");
    tcase_add_loop_test(reports, only_acknowledgements_convict_a_link, 0, RSCI_COUNT_OF(hosts));
    tcase_add_test(reports, without_sends_only_the_receiving_side_is_told);
    tcase_add_loop_test(reports, sends_that_are_not_seen_are_left_out_of_exports_and_diffs, 0, 2);
}
