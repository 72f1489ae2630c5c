/* Leaves the runs whose totals these tests know, each in a directory of $FORGED_RUNS. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "test/tools/odd_jobs.h"

enum {
    NODES = 3,
    SOLVE = 20,
    EXCHANGE,
    DEBT,
    FIRST_NAME
};

/* test_names.py has what becomes of each. */
static const char *const names[] = {
    "a,b=c\\n",
    "say \"hi\"",
    "x => y",
    "two\nlines",
    "in/out of core",
    " padded ",
    "main C f",
    "f [{a.c} {1}]",
    "u [@] v",
    "\033[31m\tred\r",
    "bad\xff",
    "求解 решение 😀",
    "<a> & # </metadata>",
};

static const char *const formats_keys[] = {"data",         "nodes",       "region", "path",
                                           "spot.metrics", "Metric Name", "profile"};

static void forge_sample(void)
{
    sample_job(NODES, RSC_LEVEL_BINNED);
}

static void forge_summary(void)
{
    sample_job(NODES, RSC_LEVEL_SUMMARY);
}

static void forge_off(void)
{
    sample_job(NODES, RSC_LEVEL_OFF);
}

static void forge_lone_worker(void)
{
    struct forge forge = forge_begin(FORGED_RUN + 1, 0, 1, RSC_LEVEL_BINNED);
    FORGE(&forge, THREAD, thread, 0, 0, RSC_ROLE_WORKER, .name = "worker 0");
    FORGE(&forge, THREAD_TIME, thread_time, RSCI_SECOND, .asleep_ns = RSCI_SECOND);
    forge_save(&forge, RSCI_SECOND);
}

/* Node N solves for N + 1 tenths of a second, and only node 2 exchanges. */
static void forge_annotated(void)
{
    for (uint32_t node = 0; node < NODES; node++) {
        struct forge forge = sample_node(node, NODES, RSC_LEVEL_BINNED);
        int64_t end = sample_local_ms(&forge, 1000);
        FORGE(&forge, META, meta, end, "cells", "9007199254740993",
              .value_type = RSC_VALUE_INTEGER);
        FORGE(&forge, META, meta, end, "merit", "0.1", .value_type = RSC_VALUE_REAL);
        FORGE(&forge, KIND, kind, end, SOLVE, RSCI_KIND_REGION, 0, "solve");
        FORGE(&forge, KIND, kind, end, EXCHANGE, RSCI_KIND_REGION, SOLVE, "exchange");
        FORGE(&forge, KIND, kind, end, DEBT, RSCI_KIND_COUNTER, 0, "debt");
        FORGE(&forge, REGION_TIME, region_time, end, SOLVE, 2,
              .total_ns = (node + 1) * (100 * RSCI_MS));
        if (node == 2)
            FORGE(&forge, REGION_TIME, region_time, end, EXCHANGE, 5, .total_ns = 30 * RSCI_MS);
        FORGE(&forge, COUNTER, counter, end, DEBT, -7 * (int64_t)(node + 1));
        sample_save(&forge);
    }
}

/* Name N is a region of N + 1 ms, the region inside it, a message, a key and a value. */
static void forge_names(void)
{
    struct forge forge = plain_node(0, 1, RSC_LEVEL_BINNED);
    for (uint64_t i = 0; i < RSCI_COUNT_OF(names); i++) {
        uint64_t outer = FIRST_NAME + 3 * i;
        FORGE(&forge, KIND, kind, 0, outer, RSCI_KIND_REGION, 0, names[i]);
        FORGE(&forge, KIND, kind, 0, outer + 1, RSCI_KIND_REGION, outer, names[i]);
        FORGE(&forge, KIND, kind, 0, outer + 2, RSC_KIND_MESSAGE, 1, names[i]);
        FORGE(&forge, REGION_TIME, region_time, RSCI_SECOND, outer, 1,
              .total_ns = (i + 1) * RSCI_MS);
        FORGE(&forge, REGION_TIME, region_time, RSCI_SECOND, outer + 1, 1, .total_ns = RSCI_US);
        FORGE(&forge, TRAFFIC, traffic, RSCI_SECOND, 0, outer + 2, .queued = i + 1);
        FORGE(&forge, META, meta, 0, names[i], .value = names[i]);
    }
    for (size_t i = 0; i < RSCI_COUNT_OF(formats_keys); i++)
        FORGE(&forge, META, meta, 0, formats_keys[i], .value = "mine");
    forge_save(&forge, RSCI_SECOND);
}

static const struct {
    const char *name;
    void (*forge)(void);
} runs[] = {{"sample", forge_sample}, {"summary", forge_summary},
            {"off", forge_off},       {"annotated", forge_annotated},
            {"names", forge_names},   {"partial", partial_job},
            {"kept", kept_job},       {"lone-worker", forge_lone_worker}};

START_TEST(run_is_forged)
{
    const char *directory = getenv("FORGED_RUNS");
    ck_assert_msg(directory && chdir(directory) == 0, "FORGED_RUNS names no directory");
    runs[_i].forge();
    ck_assert_int_eq(rename(FORGED_LOGS, runs[_i].name), 0);
}
END_TEST

SUITE(forge_profiles)
{
    tcase_add_loop_test(add_case(suite, "runs"), run_is_forged, 0, RSCI_COUNT_OF(runs));
}
