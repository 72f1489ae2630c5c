/* rscope top on real jobs, while they run. */
#include <signal.h>

#include "test/examples/output.h"
#include "test/tools/forge.h"
#include "test/tools/tmux.h"

#define LOGS "logs"

/* Returns once every node has a log. */
static struct command start_trouble(const char *scenario, const char *seconds)
{
    struct command job = command_start(WORDS(source_path("scripts/on-loopback"), "-n", "3",
                                             built_path("examples/trouble"), scenario, "--node",
                                             "1", "--seconds", seconds, "-prof:dir", LOGS));
    RUN("sh", "-c", "until [ $(ls " LOGS " | grep -c rslog) = 3 ]; do sleep 0.05; done");
    return job;
}

static pid_t process_of(const char *node)
{
    struct command top = RSCOPE("top", LOGS, "--json", "--node", node);
    ck_assert_exits(top, 0);
    return (pid_t)number_after(top.out, "\"process\": ");
}

START_TEST(it_shows_the_trouble_and_then_that_the_job_has_ended)
{
    struct command job = start_trouble("slow-receiver", "600");
    tmux_start(80, 24, "\"$RSCOPE\" top " LOGS);
    ck_assert_contains(tmux_await("Node 1 handled messages too slowly"), "trouble running");
    tmux_await("by status file");
    tmux_await("old: halo_put");

    json_t *top = forged_json("top", LOGS);
    assert_json_at(top, "state", "'running'");
    assert_json_at(top, "steps.0.name", "'halo_put'");

    TMUX_PRESS("1", "Enter");
    tmux_await("halo_put for ");
    kill(job.process, SIGTERM);
    command_finish(job);
    ck_assert_contains(tmux_await("The job has ended without finishing."), "from the logs");
    tmux_stop();
}
END_TEST

START_TEST(it_goes_by_whichever_way_still_works)
{
    struct command job = start_trouble("healthy", "600");
    const pid_t nodes[] = {process_of("0"), process_of("1"), process_of("2")};
    tmux_start(80, 24, "\"$RSCOPE\" top " LOGS);
    tmux_await("by status file");
    kill(nodes[0], SIGSTOP);
    tmux_await("by socket");
    tmux_await("3 nodes, 1 silent (0)");
    kill(nodes[1], SIGSTOP);
    kill(nodes[2], SIGSTOP);
    ck_assert_contains(tmux_await("the job was killed or stopped"), "from the logs");
    for (size_t i = 0; i < RSCI_COUNT_OF(nodes); i++)
        kill(nodes[i], SIGCONT);
    tmux_await("by status file");
    tmux_await("3 nodes\n");
    tmux_stop();
    kill(job.process, SIGTERM);
    command_finish(job);
}
END_TEST

START_TEST(a_job_that_hangs_is_not_passed_off_as_healthy)
{
    struct command job = start_trouble(_i ? "livelock" : "deadlock", "1");
    tmux_start(80, 24, "\"$RSCOPE\" top --last 2s " LOGS);
    tmux_await(_i ? "No task ran. Try `rscope why`." : "No task ran and no message was sent.");
    tmux_stop();
    kill(job.process, SIGTERM);
    command_finish(job);
}
END_TEST

START_TEST(a_job_that_has_finished_is_told_as_that)
{
    struct command job = command_finish(start_trouble("healthy", "1"));
    ck_assert_exits(job, 0);
    json_t *top = forged_json("top", LOGS);
    assert_json_at(top, "state", "'finished'");
    assert_json_at(top, "tasks.0.name", "'compute'");
}
END_TEST

SUITE(top_jobs)
{
    TCase *jobs = add_job_case(suite, "jobs");
    tcase_add_test(jobs, it_shows_the_trouble_and_then_that_the_job_has_ended);
    tcase_add_test(jobs, it_goes_by_whichever_way_still_works);
    tcase_add_loop_test(jobs, a_job_that_hangs_is_not_passed_off_as_healthy, 0, 2);
    tcase_add_test(jobs, a_job_that_has_finished_is_told_as_that);
}
