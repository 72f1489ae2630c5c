/* Which ranges the probes open and close. test/interop/sinks has them go through NVTX itself. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "profiling/profiler.h"
#include "profiling/sink/ranges.h"
#include "test/sim/job.h"
#include "test/sim/logged.h"
#include "test/support/suite.h"

static char calls[1024];
static uint64_t started;
static uint64_t ended;

static void note(const char *before, const char *text, const char *after)
{
    size_t length = strlen(calls);
    snprintf(calls + length, sizeof calls - length, "%s%s%s", before, text, after);
}

static void *attach(void)
{
    return calls;
}

static void name_thread(uint64_t os_thread, const char *name)
{
    ck_assert_uint_eq(os_thread, (uint64_t)gettid());
    note("{", name, "}");
}

static void *intern(void *session, const char *name)
{
    (void)session;
    return (void *)name;
}

static void push(void *session, const struct rsci_range_label *label)
{
    (void)session;
    note("(", label->interned, " ");
}

static void pop(void *session)
{
    (void)session;
    note(")", "", "");
}

static void mark(void *session, const struct rsci_range_label *label)
{
    (void)session;
    note("!", label->name, "");
}

static uint64_t start(void *session, const struct rsci_range_label *label)
{
    (void)session;
    note("+", label->name, "");
    return ++started;
}

static void end(void *session, uint64_t range)
{
    (void)session;
    note("-", (char[]){(char)('0' + range % 10), 0}, "");
    ended++;
}

static rsc_recorder *worker;
static rsc_kind mail;
static rsc_kind ping;

static void connect_tool(rsc_profiler *profiler)
{
    static const struct rsci_range_tool tool = {attach, name_thread, intern, push,
                                                pop,    mark,        start,  end};
    ck_assert_ok(rsci_ranges_create(profiler, &tool, &profiler->sinks.ranges));
    ck_assert_ok(rsc_kind_register(profiler, RSC_KIND_WORK, "mail", RSC_NO_KIND, &mail));
    ck_assert_ok(rsc_kind_register(profiler, RSC_KIND_MESSAGE, "pi\ng", mail, &ping));
    ck_assert_ok(rsc_recorder_create(
        profiler, &RSC_RECORDER(.role = RSC_ROLE_WORKER, .name = "worker"), &worker));
    rsc_probe_wake(worker);
    rsc_probe_begin(worker, mail, 0);
    rsc_probe_end(worker, true);
    ck_assert_str_eq(calls, "{worker of node 0}(mail )");
    calls[0] = 0;
}

static void start_job(void)
{
    sim_start(1, "-prof");
    connect_tool(sim_profiler(0));
}

static void run_mail(uint64_t activated, int pings, bool moved)
{
    rsc_probe_begin(worker, mail, activated);
    for (int i = 0; i < pings; i++)
        rsc_probe_step(worker, ping);
    rsc_probe_end(worker, moved);
}

START_TEST(steps_lie_inside_their_item_and_the_totals_are_as_ever)
{
    start_job();
    run_mail(0, 2, true);
    ck_assert_str_eq(calls, "(mail (pi?g )(pi?g ))");
    sim_finish();
    logged_read(0);
    ck_assert_uint_eq(logged_latest(RSCI_RECORD_KIND_TIME, mail)->kind_time.count, 2);
    ck_assert_uint_eq(logged_latest(RSCI_RECORD_KIND_TIME, ping)->kind_time.count, 2);
}

START_TEST(an_item_that_pauses_leaves_the_stack_to_others)
{
    start_job();
    rsc_kind other = sim_kind(0, RSC_KIND_WORK, "other", RSC_NO_KIND);
    rsc_probe_begin(worker, mail, 0);
    rsc_probe_step(worker, ping);
    uint64_t paused = rsc_probe_pause(worker);
    rsc_probe_begin(worker, other, 0);
    rsc_probe_end(worker, true);
    rsc_probe_resume(worker, mail, paused);
    rsc_probe_end(worker, true);
    ck_assert_str_eq(calls, "(mail (pi?g ))(other )(mail )");
}

START_TEST(polls_show_only_when_they_move_something)
{
    start_job();
    for (int i = 0; i < 100; i++)
        run_mail(0, 0, false);
    run_mail(0, 0, true);
    run_mail(0, 0, false);
    run_mail(0, 1, true);
    run_mail(rsc_probe_activate(sim_profiler(0)), 0, true);
    ck_assert_str_eq(calls, "(mail )!mail(mail (pi?g ))(mail )");
}

START_TEST(a_domain_that_is_switched_within_an_item_leaves_nothing_open)
{
    start_job();
    rsc_probe_begin(worker, mail, 0);
    ck_assert_ok(rsc_level_set(sim_profiler(0), RSC_DOMAIN_BGWORK, RSC_LEVEL_OFF));
    rsc_probe_step(worker, ping);
    rsc_probe_end(worker, true);
    ck_assert_str_eq(calls, "(mail (pi?g ))");
    run_mail(0, 1, true);
    rsc_probe_begin(worker, mail, 0);
    ck_assert_ok(rsc_level_set(sim_profiler(0), RSC_DOMAIN_BGWORK, RSC_LEVEL_SUMMARY));
    rsc_probe_step(worker, ping);
    rsc_probe_end(worker, true);
    run_mail(0, 0, true);
    ck_assert_str_eq(calls, "(mail (pi?g ))(mail )");
}

/* With the processor's own clock, short items would otherwise take the fast path. */
START_TEST(short_items_on_a_real_clock_all_get_a_range)
{
    rsc_options *options = sim_options("-prof");
    rsc_profiler *profiler = NULL;
    struct rsc_host host = {.size = sizeof host, .nodes = 1, .recorders = 1, .run_id = 1};
    ck_assert_ok(rsc_profiler_create(&host, options, &profiler));
    rsc_options_destroy(options);
    ck_assert_ok(rsc_profiler_start(profiler));
    connect_tool(profiler);
    for (int i = 0; i < 3; i++)
        run_mail(0, 0, true);
    ck_assert_str_eq(calls, "(mail )(mail )(mail )");
    rsc_profiler_destroy(profiler);
}

START_TEST(passes_may_overlap_and_those_left_open_end_with_the_profiler)
{
    start_job();
    rsc_region *a = NULL;
    rsc_region *b = NULL;
    ck_assert_ok(rsc_region_create(sim_profiler(0), "a", NULL, &a));
    ck_assert_ok(rsc_region_create(sim_profiler(0), "b", NULL, &b));
    uint64_t first = rsc_region_begin(a);
    uint64_t second = rsc_region_begin(b);
    sim_run(RSCI_US);
    ck_assert_uint_ne(rsc_region_begin(a), first);
    rsc_region_end(a, first);
    ck_assert_ok(rsc_level_set(sim_profiler(0), RSC_DOMAIN_OPS, RSC_LEVEL_OFF));
    rsc_region_end(b, second);
    rsc_region_end(b, rsc_region_begin(b));
    sim_finish();
    ck_assert_str_eq(calls, "+a+b+a-1-2-3");
}

START_TEST(passes_beyond_the_limit_get_no_range)
{
    start_job();
    rsc_region *region = NULL;
    ck_assert_ok(rsc_region_create(sim_profiler(0), "a", NULL, &region));
    uint64_t last = 0;
    for (int i = 0; i <= RSCI_MOST_OPEN_PASSES; i++) {
        sim_run(1);
        last = rsc_region_begin(region);
    }
    rsc_region_end(region, last);
    ck_assert_uint_eq(started, RSCI_MOST_OPEN_PASSES);
    ck_assert_uint_eq(ended, 0);
}

SUITE(ranges)
{
    TCase *tests = sim_add_case(suite, "ranges");
    tcase_add_test(tests, steps_lie_inside_their_item_and_the_totals_are_as_ever);
    tcase_add_test(tests, an_item_that_pauses_leaves_the_stack_to_others);
    tcase_add_test(tests, polls_show_only_when_they_move_something);
    tcase_add_test(tests, a_domain_that_is_switched_within_an_item_leaves_nothing_open);
    tcase_add_test(tests, short_items_on_a_real_clock_all_get_a_range);
    tcase_add_test(tests, passes_may_overlap_and_those_left_open_end_with_the_profiler);
    tcase_add_test(tests, passes_beyond_the_limit_get_no_range);
}
