/* What a program adds to its own profile: regions, counters and changes of level. */
#include "test/tools/forge.h"

/* Each node numbers the kinds in its own way. */
static void forge_annotated_node(uint32_t node)
{
    const uint64_t solve = 1 + node;
    const uint64_t halo = 5 - node;
    const uint64_t debt = 7 + node;
    struct forge forge = forge_begin(FORGED_RUN, node, 2, RSC_LEVEL_BINNED);
    FORGE(&forge, KIND, kind, 0, solve, RSCI_KIND_REGION, 0, "solve");
    FORGE(&forge, KIND, kind, 0, halo, RSCI_KIND_REGION, solve, "halo\033[2J");
    FORGE(&forge, KIND, kind, 0, debt, RSCI_KIND_COUNTER, 0, "debt");
    FORGE(&forge, REGION_TIME, region_time, 1, halo, 1, RSCI_MS, .longest_ns = RSCI_MS);
    FORGE(&forge, REGION_TIME, region_time, 2, halo, 5, 20 * RSCI_MS, .longest_ns = 8 + node);
    FORGE(&forge, REGION_TIME, region_time, 2, solve, 1, RSCI_SECOND, .longest_ns = RSCI_SECOND);
    FORGE(&forge, COUNTER, counter, 1, debt, 99);
    FORGE(&forge, COUNTER, counter, 2, debt, node ? -2000 : 500);
    forge_save(&forge, RSCI_SECOND);
}

START_TEST(regions_and_counters_are_joined_by_name)
{
    forge_annotated_node(0);
    forge_annotated_node(1);
    json_t *report = forged_report(FORGED_LOGS);
    assert_json_at(report, "ops.regions",
                   "[{'name': 'solve', 'inside': null, 'count': 2, 'total_ns': 2000000000, "
                   "'longest_ns': 1000000000}, {'name': 'halo\\u001b[2J', 'inside': 'solve', "
                   "'count': 10, 'total_ns': 40000000, 'longest_ns': 9}]");
    assert_json_at(report, "ops.counters", "[{'name': 'debt', 'value': -1500, 'nodes': 2}]");
    ck_assert_contains(forged_screen(FORGED_LOGS),
                       "Regions: solve 2.00 s, halo?[2J 40.0 ms. Counters: debt -1,500.");
}
END_TEST

START_TEST(many_regions_are_folded_into_one_line)
{
    struct forge forge = forge_begin(FORGED_RUN, 0, 1, RSC_LEVEL_BINNED);
    for (uint64_t kind = 1; kind <= 26; kind++) {
        const char name[] = {(char)('a' + kind - 1), 0};
        FORGE(&forge, KIND, kind, 0, kind, RSCI_KIND_REGION, 0, name);
        FORGE(&forge, REGION_TIME, region_time, 1, kind, 1, .total_ns = kind * RSCI_MS);
    }
    forge_save(&forge, RSCI_SECOND);
    const char *screen = forged_screen(FORGED_LOGS);
    ck_assert_contains(screen, "Regions: z 26.0 ms, y 25.0 ms,");
    ck_assert_contains(screen, "u 21.0 ms, 20 others.");
    ck_assert_ptr_null(strstr(screen, "Counters"));
}
END_TEST

START_TEST(a_level_that_was_raised_for_a_while_counts_as_measured)
{
    struct forge forge = forge_begin(FORGED_RUN, 0, 1, RSC_LEVEL_OFF);
    FORGE(&forge, LEVEL, level, 100, RSC_DOMAIN_NETWORK, RSC_LEVEL_TRACE);
    FORGE(&forge, TRAFFIC, traffic, 200, 0, 1, .queued = 3, .handled = 2);
    FORGE(&forge, LEVEL, level, 200, RSC_DOMAIN_NETWORK, RSC_LEVEL_OFF);
    FORGE(&forge, LEVEL, level, 300, RSC_DOMAIN_OPS, RSC_LEVEL_OFF); /* only a repeat */
    FORGE(&forge, LEVEL, level, 300, RSC_DOMAIN_BARRIER + 1, RSC_LEVEL_TRACE);
    forge_save(&forge, RSCI_SECOND);
    json_t *report = forged_report(FORGED_LOGS);
    assert_json_at(report, "run.levels",
                   "{'ops': 'off', 'bgwork': 'off', 'network': 'mixed', 'barrier': 'off'}");
    assert_json_at(report, "network.nodes_binned", "1");
    assert_json_at(report, "network.level_changed", "true");
    assert_json_at(report, "ops.level_changed", "false");
    assert_json_at(report, "ops.regions", "null");
    const char *screen = forged_screen(FORGED_LOGS);
    ck_assert_contains(screen, "The level changed during the run");
    ck_assert_contains(screen, "3 messages sent, 2 handled (the level changed)");
}
END_TEST

START_TEST(level_sampled_has_its_name)
{
    struct forge forge = forge_begin(FORGED_RUN, 0, 1, RSC_LEVEL_SAMPLED);
    forge_save(&forge, RSCI_SECOND);
    ck_assert_contains(forged_screen(FORGED_LOGS), "level sampled");
}
END_TEST

SUITE(report_annotations)
{
    TCase *tests = add_case(suite, "annotations");
    tcase_add_test(tests, regions_and_counters_are_joined_by_name);
    tcase_add_test(tests, many_regions_are_folded_into_one_line);
    tcase_add_test(tests, a_level_that_was_raised_for_a_while_counts_as_measured);
    tcase_add_test(tests, level_sampled_has_its_name);
}
