/* What `rscope export` says that an export lacks, and which flag would give more. */
#include "test/tools/sample_job.h"

static const char *hints_of(const char *format)
{
    struct command export = RSCOPE("export", FORGED_LOGS, "--to", format, "-o", format);
    ck_assert_exits(export, 0);
    return export.err;
}

#define NO_ITEMS "tasks and copies, work items, messages, barrier arrivals; for those, run with "

static const struct {
    enum rsc_level level;
    const char *format;
    const char *hints;
} by_level[] = {
    {RSC_LEVEL_TRACE, "perfetto", ""},
    {RSC_LEVEL_SAMPLED, "perfetto", "rscope: not recorded one by one: " NO_ITEMS "-prof=trace\n"},
    {RSC_LEVEL_SUMMARY, "perfetto", "rscope: not recorded one by one: " NO_ITEMS "-prof=trace\n"},
    {RSC_LEVEL_BINNED, "cali", ""},
    {RSC_LEVEL_SUMMARY, "cali",
     "rscope: not recorded: processors over time, workers over time, congestion, last arrivals; "
     "for those, run with -prof=binned\n"},
    {RSC_LEVEL_SUMMARY, "tau",
     "rscope: not recorded: congestion, last arrivals; for those, run with -prof:level "
     "network=binned,barrier=binned\n"},
    {RSC_LEVEL_OFF, "hatchet",
     "rscope: not measured: processors, workers, traffic, barriers; for those, run with "
     "-prof=binned\n"},
};

START_TEST(a_coarse_level_prints_the_flag_for_more)
{
    sample_job(2, by_level[_i].level);
    ck_assert_str_eq(hints_of(by_level[_i].format), by_level[_i].hints);
}

START_TEST(nodes_that_were_left_coarse_are_counted)
{
    for (uint32_t node = 0; node < 3; node++) {
        struct forge forge = sample_node(node, 3, node ? RSC_LEVEL_SUMMARY : RSC_LEVEL_TRACE);
        sample_save(&forge);
    }
    const char *hints = hints_of("perfetto");
    ck_assert_contains(hints, "one by one on 2 nodes: " NO_ITEMS "-prof:level ops=trace,");
    ck_assert_contains(hints, " -prof:nodes all\n");
    ck_assert_str_eq(RSCOPE("export", FORGED_LOGS, "--to", "perfetto", "--nodes", "0").err, "");
}

START_TEST(only_a_level_that_the_host_serves_is_suggested)
{
    struct forge forge = {.header = {.run_id = FORGED_RUN}};
    FORGE(&forge, RUN, run, .nodes = 1, .program = "solver", .command = "", .host = "even",
          .version = RSC_VERSION, .interval_ns = 100 * RSCI_MS, .ops_level = RSC_LEVEL_BINNED,
          .bgwork_level = RSC_LEVEL_BINNED, .network_level = RSC_LEVEL_BINNED,
          .barrier_level = RSC_LEVEL_BINNED, .ops_least = RSC_LEVEL_SAMPLED,
          .network_least = RSC_NO_LEVEL_SERVES);
    forge_chunk(&forge);
    forge_save(&forge, RSCI_SECOND);
    ck_assert_str_eq(hints_of("cali"), "rscope: not measured: processors; for those, run with "
                                       "-prof:level ops=sampled\n");
    ck_assert_contains(hints_of("perfetto"), "-prof:level ops=trace,bgwork=trace,barrier=trace\n");
}

START_TEST(dropped_records_matter_to_a_timeline_only)
{
    struct forge forge = sample_node(0, 1, RSC_LEVEL_TRACE);
    FORGE(&forge, GAP, gap, 200 * RSCI_MS, 100 * RSCI_MS, .records = 7);
    sample_save(&forge);
    ck_assert_contains(hints_of("perfetto"), "dropped 7 records; a larger -prof:buffer");
    ck_assert_str_eq(hints_of("hatchet"), "");
}

SUITE(export_hints)
{
    TCase *tests = add_case(suite, "hints");
    tcase_add_loop_test(tests, a_coarse_level_prints_the_flag_for_more, 0, RSCI_COUNT_OF(by_level));
    tcase_add_test(tests, nodes_that_were_left_coarse_are_counted);
    tcase_add_test(tests, only_a_level_that_the_host_serves_is_suggested);
    tcase_add_test(tests, dropped_records_matter_to_a_timeline_only);
}
