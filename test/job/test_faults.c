/* Nodes that die, and nodes that are only stopped. */
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "test/job/job.h"
#include "test/tools/stage.h"

enum {
    LOOK_AGAIN_US = 1000
};

static struct command running_job(unsigned nodes, const char *const *words)
{
    struct command job = job_start(nodes, words);
    command_await(&job, "all are running");
    return job;
}

static pid_t process_of(unsigned node)
{
    char path[32];
    snprintf(path, sizeof path, "process-%u", node);
    char *text = read_file(path);
    pid_t process = (pid_t)strtol(text, NULL, 10);
    free(text);
    ck_assert_int_gt(process, 1);
    return process;
}

static void signal_node(unsigned node, int number)
{
    ck_assert_int_eq(kill(process_of(node), number), 0);
}

static bool is_stopped(unsigned node)
{
    char pattern[64];
    glob_t threads;
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", (int)process_of(node));
    ck_assert_int_eq(glob(pattern, 0, NULL, &threads), 0);
    bool stopped = true;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char *status = read_file(threads.gl_pathv[i]);
        stopped &= strstr(status, "State:\tT") != NULL;
        free(status);
    }
    globfree(&threads);
    return stopped;
}

static void stop_node(unsigned node)
{
    signal_node(node, SIGSTOP);
    while (!is_stopped(node))
        usleep(LOOK_AGAIN_US);
}

static void raise_flag(const char *name)
{
    ck_assert_exits(RUN("touch", name), 0);
}

static void kill_and_expect_the_end(struct command job, unsigned node)
{
    char verdict[64];
    snprintf(verdict, sizeof verdict, "ends the job: node %u has died", node);
    signal_node(node, SIGKILL);
    job = command_finish(job);
    ck_assert_contains(job.err, verdict);
    ck_assert_msg(occurrences(job.err, "ends the job") == occurrences(job.err, verdict),
                  "another node is blamed: %.3000s", job.err);
    ck_assert_msg(!strstr(job.out, "passed") && !strstr(job.err, "Caught signal") &&
                      !strstr(job.err, "Sanitizer"),
                  "%.1500s\n%.2000s", job.out, job.err);
}

START_TEST(death_under_load_ends_the_job_and_leaves_logs)
{
    use_transport(_i);
    kill_and_expect_the_end(running_job(4, WORDS("stay_busy", "-prof", "-prof:dir", "logs")), 2);
    json_t *report = forged_report("logs");
    assert_json_at(report, "run.complete", "false");
    assert_json_at(report, "run.missing_nodes", "[]");
    assert_json_at(report, "network.measured", "true");
    ck_assert_exits(RSCOPE("dump", "logs"), 0);
    json_t *why = forged_json("why", "logs");
    assert_json_at(why, "nodes", "[2]");
    ck_assert_contains(text_at(why, "text"), "because node 2 died");
}

/* Node 1 is the only link between node 9 and the rest. */
START_TEST(death_in_an_idle_job_reaches_both_sides_of_the_tree)
{
    use_transport(_i);
    kill_and_expect_the_end(running_job(10, WORDS("stay_idle")), 1);
}

START_TEST(death_ends_a_shutdown_that_waits_for_it)
{
    use_transport(_i);
    kill_and_expect_the_end(running_job(3, WORDS("hold_up_shutdown")), 1);
}

START_TEST(death_after_a_stop_ends_the_job)
{
    use_transport(_i);
    struct command job = running_job(3, WORDS("stay_busy", "-ll:silence", "200ms"));
    stop_node(0);
    command_await(&job, "nothing from node 0");
    kill_and_expect_the_end(job, 0);
}

/* Node 0 is the only neighbour of the other two, and cannot pass the word on. */
START_TEST(death_is_seen_by_a_peer_that_is_no_neighbour)
{
    use_transport(_i);
    struct command job = running_job(3, WORDS("stay_busy"));
    stop_node(0);
    signal_node(2, SIGKILL);
    command_await(&job, "node 1 ends the job: node 2 has died");
    signal_node(0, SIGKILL);
    ck_assert_int_eq(occurrences(command_finish(job).out, "passed"), 0);
}

START_TEST(death_with_a_full_queue_ends_the_job)
{
    use_transport(_i);
    struct command job = running_job(2, WORDS("ask_the_stopped", "-ll:silence", "200ms"));
    stop_node(1);
    raise_flag("stopped");
    command_await(&job, "node 1 did not answer");
    kill_and_expect_the_end(job, 1);
}

/* Node 1 takes another host name, so that the others have only the transport to go by. */
static struct command running_job_with_a_far_node(void)
{
    const char *program = scenario_program();
    use_transport(LOOPBACK_TCP);
    struct command job =
        command_start(WORDS(source_path("scripts/on-loopback"), "--enable-recovery", "-n", "1",
                            program, "stay_busy", ":", "-n", "1", "unshare", "--uts", "sh", "-c",
                            "hostname far.localhost && exec \"$0\" stay_busy", program, ":", "-n",
                            "1", program, "stay_busy"));
    command_await(&job, "all are running");
    return job;
}

START_TEST(far_node_ends_the_job_only_by_dying)
{
    struct command job = running_job_with_a_far_node();
    kill_and_expect_the_end(job, 1);
    job = running_job_with_a_far_node();
    raise_flag("end");
    assert_passed_quietly(command_finish(job), 3);
}

START_TEST(stopped_node_is_reported_and_the_job_goes_on)
{
    use_transport(_i);
    struct command job = running_job(3, WORDS("stay_busy", "-ll:silence", "200ms"));
    stop_node(2);
    command_await(&job, "node 0 has heard nothing from node 2 for 200");
    signal_node(2, SIGCONT);
    command_await(&job, "node 0 hears from node 2 again");
    raise_flag("end");
    assert_passed(command_finish(job), 3);
}

START_TEST(request_to_a_stopped_node_is_answered_as_silent)
{
    use_transport(_i);
    struct command job = running_job(2, WORDS("ask_the_stopped"));
    stop_node(1);
    raise_flag("stopped");
    command_await(&job, "node 1 did not answer");
    signal_node(1, SIGCONT);
    assert_passed(command_finish(job), 2);
}

START_TEST(stopped_relay_is_named_and_hides_nobody)
{
    struct command job = running_job(12, WORDS("ask_past_a_stopped_relay"));
    stop_node(3);
    raise_flag("stopped");
    command_await(&job, "the relay did not answer");
    signal_node(3, SIGCONT);
    assert_passed(command_finish(job), 12);
}

SUITE(job_faults)
{
    TCase *deaths = add_job_case(suite, "deaths");
    add_test_on_each_transport(deaths, death_under_load_ends_the_job_and_leaves_logs);
    add_test_on_each_transport(deaths, death_in_an_idle_job_reaches_both_sides_of_the_tree);
    add_test_on_each_transport(deaths, death_ends_a_shutdown_that_waits_for_it);
    add_test_on_each_transport(deaths, death_after_a_stop_ends_the_job);
    add_test_on_each_transport(deaths, death_is_seen_by_a_peer_that_is_no_neighbour);
    add_test_on_each_transport(deaths, death_with_a_full_queue_ends_the_job);
    if (may_unshare(CLONE_NEWUTS, "a far node"))
        tcase_add_test(deaths, far_node_ends_the_job_only_by_dying);
    TCase *stops = add_job_case(suite, "stops");
    add_test_on_each_transport(stops, stopped_node_is_reported_and_the_job_goes_on);
    add_test_on_each_transport(stops, request_to_a_stopped_node_is_answered_as_silent);
    tcase_add_test(stops, stopped_relay_is_named_and_hides_nobody);
}
