/* Job time in real jobs. The scenario holds each node's bound against the truth, and the tests look
 * for effects before their causes in its logs. */
#include <sched.h>
#include <stdlib.h>

#include "test/job/job.h"
#include "test/tools/forge.h"
#include "tools/load/merge.h"

#define TRUE_TIME "true_time", "-prof=trace", "-prof:dir", "logs"
#define AHEAD_BY(seconds) "unshare", "--time", "--monotonic", seconds

/* These start a program that sees one of the kernel's files as sed has edited it. */
static const char mount_edited[] =
    "sed \"$0\" \"$1\" >seen$$ && mount -n --bind seen$$ \"$1\" && shift && exec \"$@\"";
#define SEEING(edit, path) "unshare", "--mount", "sh", "-c", mount_edited, edit, path
#define WITHOUT_COUNTER \
    SEEING("s/.*/hpet/", "/sys/devices/system/clocksource/clocksource0/current_clocksource")
/* UCX ignores what follows the boot id, and so still shares memory. */
#define ON_SECOND_HOST SEEING("s/$/ 2/", "/proc/sys/kernel/random/boot_id")
#define ON_THIRD_HOST SEEING("s/$/ 3/", "/proc/sys/kernel/random/boot_id")

static json_int_t audited(const char *key)
{
    return json_integer_value(json_at(json_at(forged_report("logs"), "audit"), key));
}

struct history {
    struct rsci_table operations;  /* by finish event */
    struct rsci_table generations; /* by barrier and number */
    struct rsci_buffer notices;
    size_t messages;
};

static bool remember(void *context, uint32_t run, uint32_t node, const struct rsci_record *record)
{
    (void)run;
    (void)node;
    struct history *history = context;
    struct rsci_record *kept = NULL;
    if (record->type == RSCI_RECORD_OPERATION) {
        kept =
            rsci_table_row(&history->operations, RSCI_KEY(record->operation.finish), sizeof *kept);
    } else if (record->type == RSCI_RECORD_GENERATION) {
        kept = rsci_table_row(&history->generations,
                              RSCI_KEY(record->generation.barrier, record->generation.generation),
                              sizeof *kept);
    } else if (record->type == RSCI_RECORD_NOTIFIED) {
        kept = rsci_array_add(&history->notices, sizeof *kept);
    } else if (record->type == RSCI_RECORD_MESSAGE) {
        ck_assert_int_le(record->message.queued,
                         record->time - (int64_t)record->message.handler_ns);
        history->messages++;
    }
    if (kept)
        *kept = *record;
    return true;
}

#define ASSERT_IN_ORDER(...)                                                                    \
    do {                                                                                        \
        const int64_t times[] = {__VA_ARGS__};                                                  \
        for (size_t at = 1; at < RSCI_COUNT_OF(times); at++)                                    \
            ck_assert_msg(times[at - 1] <= times[at], "time %zu of %s is %" PRId64 " ns early", \
                          at, #__VA_ARGS__, times[at - 1] - times[at]);                         \
    } while (0)

static const struct rsci_operation_record *task_of(const struct history *history, rsc_event finish)
{
    const struct rsci_record *record = rsci_table_find(&history->operations, RSCI_KEY(finish));
    return record ? &record->operation : NULL;
}

static void assert_launches_in_order(const struct history *history)
{
    size_t launched = 0;
    for (size_t i = 0; i < history->operations.count; i++) {
        const struct rsci_record *record = rsci_table_at(&history->operations, i);
        const struct rsci_operation_record *task = &record->operation;
        const struct rsci_operation_record *creator = task_of(history, task->creator);
        if (!creator)
            continue;
        ASSERT_IN_ORDER(creator->started, task->created, task->ready, task->started, task->ended);
        ASSERT_IN_ORDER(task->created, creator->ended);
        launched++;
    }
    ck_assert_uint_gt(launched, 100);
}

static void assert_barriers_in_order(const struct history *history)
{
    const struct rsci_record *notices = RSCI_BUFFER_ITEMS(&history->notices, struct rsci_record);
    size_t timed = 0;
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&history->notices, struct rsci_record); i++) {
        const struct rsci_notified_record *notice = &notices[i].notified;
        if (notice->triggered == RSCI_ABSENT) /* it subscribed after the trigger */
            continue;
        const struct rsci_record *record =
            rsci_table_find(&history->generations, RSCI_KEY(notice->barrier, notice->generation));
        ck_assert_ptr_nonnull(record);
        const struct rsci_generation_record *generation = &record->generation;
        const struct rsci_operation_record *last = task_of(history, generation->operation);
        ck_assert_ptr_nonnull(last);
        ASSERT_IN_ORDER(last->started, generation->arrived, last->ended);
        ASSERT_IN_ORDER(generation->first_arrived, generation->arrived, generation->received,
                        notice->triggered, notice->time);
        timed++;
    }
    ck_assert_uint_gt(timed, 0);
}

static void assert_no_effect_before_its_cause(void)
{
    struct rsci_run run;
    struct rsci_timeline timeline;
    ck_assert_ok(rsci_run_init(&run, "logs", NULL));
    struct history history = {.operations = RSCI_TABLE("operations", &run.damage),
                              .generations = RSCI_TABLE("generations", &run.damage)};
    rsci_timeline_init(&timeline, &run, 1);
    rsci_merge(&timeline, &(struct rsci_progress){0}, remember, &history);
    ck_assert_str_eq(captured_stderr(), "");
    ck_assert_uint_gt(history.messages, 100);
    assert_launches_in_order(&history);
    assert_barriers_in_order(&history);
    rsci_table_fini(&history.operations);
    rsci_table_fini(&history.generations);
    rsci_buffer_fini(&history.notices);
    rsci_timeline_fini(&timeline);
    rsci_run_fini(&run);
}

static void assert_one_clock(void)
{
    ck_assert_int_gt(audited("clock_error_ns"), 0);
    ck_assert_int_lt(audited("clock_error_ns"), RSCI_US);
    ck_assert_int_eq(audited("receipts_moved"), 0);
    assert_no_effect_before_its_cause();
}

START_TEST(nodes_of_one_host_share_its_clock)
{
    ck_assert_scenario(10, TRUE_TIME);
    assert_one_clock();
}

static long uptime_of(const char *output, const char *label)
{
    ck_assert_contains(output, label);
    return strtol(strstr(output, label) + strlen(label), NULL, 10);
}

/* Three nodes in three time namespaces. Each argument is words to start one with. */
#define RUN_APART(first, second, third)                                                           \
    RUN(source_path("scripts/on-loopback"), "-n", "1", first, scenario_program(), TRUE_TIME, ":", \
        "-n", "1", AHEAD_BY("1000"), second, scenario_program(), TRUE_TIME, ":", "-n", "1",       \
        AHEAD_BY("5000"), third, scenario_program(), TRUE_TIME)

static void assert_ran_apart(struct command job)
{
    assert_passed_quietly(job, 3);
    ck_assert_int_gt(uptime_of(job.out, "node 2: up ") - uptime_of(job.out, "node 0: up "), 4000);
    ck_assert_int_eq(audited("clock_steps"), 0);
}

START_TEST(they_share_it_across_time_namespaces)
{
    assert_ran_apart(RUN_APART("env", "env", "env"));
    assert_one_clock();
}

START_TEST(they_share_it_across_time_namespaces_without_the_counter)
{
    assert_ran_apart(RUN_APART(WITHOUT_COUNTER, WITHOUT_COUNTER, WITHOUT_COUNTER));
    assert_one_clock();
}

START_TEST(nodes_of_other_hosts_estimate_job_time)
{
    /* Left to itself, UCX takes TCP for the pings and shared memory for the rest, so that messages
     * are quicker than the clocks are good. */
    if (_i == LOOPBACK_TCP)
        use_transport(LOOPBACK_TCP);
    assert_ran_apart(RUN_APART("env", ON_SECOND_HOST, ON_THIRD_HOST));
    ck_assert_int_gt(audited("clock_error_ns"), RSCI_US); /* it is made of round trips */
    assert_no_effect_before_its_cause();
}

SUITE(job_clocks)
{
    TCase *clocks = add_job_case(suite, "clocks");
    tcase_add_test(clocks, nodes_of_one_host_share_its_clock);
    if (!may_unshare(CLONE_NEWTIME | CLONE_NEWNS, "time namespaces"))
        return;
    tcase_add_test(clocks, they_share_it_across_time_namespaces);
    tcase_add_test(clocks, they_share_it_across_time_namespaces_without_the_counter);
    add_test_on_each_transport(clocks, nodes_of_other_hosts_estimate_job_time);
}
