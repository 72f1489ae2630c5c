/* The runs of separate programs on one timeline. */
#include <stdlib.h>

#include "test/tools/forge.h"

#define NOON ((uint64_t)1800000000 * RSCI_SECOND)
#define CLIENT_RUN 0xc000000000000001U
#define BOTH FORGED_LOGS, FORGED_LOGS, "--run=abc", "--run=c"

struct program {
    const char *key;
    const char *value;
    int64_t wall_gain_ns; /* over 10 s of job time */
    bool without_wall;
};

/* The server starts at noon and works at 1 s and 3 s. The client starts 2 s later. */
static void forge_programs(struct program server, struct program client)
{
    for (int is_client = 0; is_client < 2; is_client++) {
        struct program program = is_client ? client : server;
        struct forge forge =
            forge_begin(is_client ? CLIENT_RUN : FORGED_RUN, 0, 1, RSC_LEVEL_TRACE);
        uint64_t start = NOON + 2 * RSCI_SECOND * is_client;
        if (program.key)
            FORGE(&forge, META, meta, 0, program.key, .value = program.value);
        if (!program.without_wall) {
            FORGE(&forge, CLOCK, clock, .time = 0, .unix_ns = start);
            FORGE(&forge, CLOCK, clock, .time = 10 * RSCI_SECOND,
                  .unix_ns = start + (uint64_t)(10 * RSCI_SECOND + program.wall_gain_ns));
        }
        FORGE(&forge, KIND, kind, 0, 1, RSC_KIND_WORK, 0, is_client ? "ask" : "serve");
        if (is_client) {
            FORGE(&forge, OPERATION, operation, .time = 500 * RSCI_MS, .kind = 1, .created = 0,
                  .ready = 5, .started = RSCI_ABSENT, .ended = RSCI_ABSENT);
        } else {
            FORGE(&forge, SPAN, span, .time = RSCI_SECOND, .kind = 1);
            FORGE(&forge, SPAN, span, .time = 3 * RSCI_SECOND, .kind = 1);
        }
        forge_save(&forge, 10 * RSCI_SECOND);
    }
}

START_TEST(runs_interleave_by_wall_clock_with_their_own_names)
{
    forge_programs((struct program){0}, (struct program){0});
    struct command dump = RSCOPE("dump", BOTH);
    ck_assert_str_eq(dump.err, "");
    ck_assert_contains(dump.out,
                       "# run 1, c000000000000001 of \"solver\", is aligned by wall clock "
                       "and starts at 2.000000000\n");
    ck_assert_contains(dump.out, "2.500000000 run 1 node 0 operation weight=0 kind=\"ask\" ");
    ck_assert_contains(dump.out,
                       "created=2.000000000 ready=2.000000005 started=absent ended=absent "
                       "op_type=0 source_memory=none target_memory=none source_instance=none "
                       "target_instance=none bytes=0\n"
                       "3.000000000 run 0 node 0 span weight=0 thread=0 kind=\"serve\" ");
    const char *json = RSCOPE("dump", BOTH, "--json").out;
    ck_assert_contains(json, "{\"time_ns\":2000000000,\"node\":null,\"record\":\"placement\","
                             "\"fields\":{\"id\":\"c000000000000001\",\"program\":\"solver\","
                             "\"aligned_by\":\"wall-clock\"},\"run_index\":1}\n");
    ck_assert_contains(json, "\"bytes\":0},\"run_index\":1}\n{\"time_ns\":3000000000,");
}

START_TEST(a_run_is_not_merged_with_itself_or_its_copy)
{
    forge_programs((struct program){0}, (struct program){0});
    ck_assert_int_eq(RUN("cp", "-r", FORGED_LOGS, "copy").status, 0);
    struct command dump = RSCOPE("dump", FORGED_LOGS, _i ? "copy" : FORGED_LOGS);
    ck_assert_exits(dump, 2);
    ck_assert_str_eq(dump.out, "");
    ck_assert_contains(dump.err, "run c000000000000001 is given twice");
}

START_TEST(a_bad_offset_is_refused_as_the_program_starts)
{
    struct command program = RUN(built_path("examples/embed"), "-prof:meta",
                                 _i ? "wall_offset_ns=4611686018427387904" : "time_offset_ns=5ms");
    ck_assert_int_ne(program.status, 0);
    ck_assert_contains(program.err, "_offset_ns takes a whole number of nanoseconds");
}

static const struct {
    struct program server;
    struct program client;
    const char *aligned;
    const char *operation_at;
    const char *warning;
} placings[] = {
    {.server = {.key = "time_offset_ns", .value = "1800000000000000000"},
     .client = {.key = "time_offset_ns", .value = "1799999999000000000"},
     "is aligned by its time_offset_ns and starts at -1.000000000\n",
     "-0.500000000",
     ""},
    {.server = {.key = "time_offset_ns", .value = "0"},
     .client = {.key = "time_offset_ns", .value = "-1800000000000000000"},
     "is aligned by its time_offset_ns and starts at -1152921504.606846976\n",
     "-1152921504.106846976",
     "is moved by over 36 years"},
    {.client = {.key = "wall_offset_ns", .value = "-250000000"},
     "is aligned by wall clock and its wall_offset_ns and starts at 1.750000000\n",
     "2.250000000",
     ""},
    {.client = {.key = "time_offset_ns", .value = "7"},
     "by wall clock and starts at 2.000000000\n",
     "2.500000000",
     "only 1 of 2 runs give"},
    {.client = {.key = "wall_offset_ns", .value = "5ms"},
     "by wall clock and starts at 2.000000000\n",
     "2.500000000",
     "ignoring wall_offset_ns"},
    /* The client's counter is 100 ppm slow; its wall clock was set back a second. */
    {.client = {.wall_gain_ns = RSCI_MS + 10}, "starts at 2.000000000\n", "2.500050000", ""},
    {.client = {.wall_gain_ns = -RSCI_SECOND}, "starts at 2.000000000\n", "2.500000000", ""},
    {.client = {.without_wall = true},
     "is not aligned and starts at 0.000000000\n",
     "0.500000000",
     "has no wall clock"},
};

START_TEST(the_dump_says_how_it_placed_each_run)
{
    forge_programs(placings[_i].server, placings[_i].client);
    struct command dump = RSCOPE("dump", BOTH);
    ck_assert_exits(dump, 0);
    ck_assert_contains(dump.out, placings[_i].aligned);
    const char *at = strstr(dump.out, " run 1 node 0 operation ");
    ck_assert_ptr_nonnull(at);
    size_t length = strlen(placings[_i].operation_at);
    ck_assert_msg(strncmp(at - length, placings[_i].operation_at, length) == 0, "it is at %.40s",
                  at - length);
    if (*placings[_i].warning)
        ck_assert_contains(dump.err, placings[_i].warning);
    else
        ck_assert_str_eq(dump.err, "");
}

START_TEST(a_real_program_that_ran_after_another_comes_after_it)
{
    const char *embed = built_path("examples/embed");
    struct command first = RUN(embed, "-prof=trace", "-prof:dir", "first");
    struct command second = RUN(embed, "-prof=trace", "-prof:dir", "second");
    ck_assert(first.status == 0 && second.status == 0);
    const char *records = strstr(RSCOPE("dump", "second", "first").out, " run 1 node 0 run ");
    ck_assert_ptr_nonnull(records);
    const char *later = strstr(records, " run 0 node 0 run ");
    ck_assert_ptr_nonnull(later);
    ck_assert_ptr_null(strstr(later, " run 1 node "));
    ck_assert_ptr_nonnull(strstr(later, " run 0 node 0 span "));
}

SUITE(programs)
{
    TCase *tests = add_case(suite, "programs");
    tcase_add_test(tests, runs_interleave_by_wall_clock_with_their_own_names);
    tcase_add_loop_test(tests, the_dump_says_how_it_placed_each_run, 0, RSCI_COUNT_OF(placings));
    tcase_add_loop_test(tests, a_run_is_not_merged_with_itself_or_its_copy, 0, 2);
    tcase_add_loop_test(tests, a_bad_offset_is_refused_as_the_program_starts, 0, 2);
    tcase_add_test(tests, a_real_program_that_ran_after_another_comes_after_it);
}
