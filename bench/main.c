/* Prints what profiling costs, in clock reads (F), and what a mapper gains from it, and writes both
 * to bench.json. Each round measures everything once, so that a change in the machine's speed hits
 * all rows alike. */
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "bench/bench.h"

enum {
    ROUNDS = 7
};

enum {
    CLOCK,
    SPAN_OFF,
    SPAN_TRACE,
    SNAPSHOT,
    TASK_OFF,
    TASK_RESPONSE,
    TASK_BATCHED,
    TASK_DEFAULT,
    TASK_TRACE,
    FAULT_IN_TURN,
    FAULT_MAPPED,
    HEALTHY_IN_TURN,
    HEALTHY_MAPPED,
    MEASUREMENTS,
    NOTHING
};

static const struct {
    double (*measure)(const char *flags);
    const char *flags;
} measurements[MEASUREMENTS] = {
    [CLOCK] = {measure_clock_read, NULL},
    [SPAN_OFF] = {measure_span, NULL},
    [SPAN_TRACE] = {measure_span, "-prof=trace"},
    [SNAPSHOT] = {measure_snapshot, NULL},
    [TASK_OFF] = {measure_task, NULL},
    [TASK_RESPONSE] = {measure_task_with_response, NULL},
    [TASK_BATCHED] = {measure_task_with_batched_response, NULL},
    [TASK_DEFAULT] = {measure_task, "-prof"},
    [TASK_TRACE] = {measure_task, "-prof=trace"},
    [FAULT_IN_TURN] = {measure_mapper, "--policy round-robin --fault 2"},
    [FAULT_MAPPED] = {measure_mapper, "--policy snapshot --fault 2"},
    [HEALTHY_IN_TURN] = {measure_mapper, "--policy round-robin"},
    [HEALTHY_MAPPED] = {measure_mapper, "--policy snapshot"},
};

/* A figure is (measured - less) / per, within each round. */
static const struct row {
    const char *key;
    const char *what;
    int measured;
    int less;
    int per;
    double at_most; /* the goal is one of these two, or none */
    double at_least;
} rows[] = {
    {"probe_off_F", "a span, profiling off", SPAN_OFF, NOTHING, CLOCK, 0, 0},
    {"span_thread_F", "a span at trace, to its thread", SPAN_TRACE, NOTHING, CLOCK, 3, 0},
    {"snapshot_F", "reading another node's snapshot", SNAPSHOT, NOTHING, CLOCK, 5, 0},
    {"task_F", "an empty task, profiling off", TASK_OFF, NOTHING, CLOCK, 30, 0},
    {"task_default_added_F", "added to it by -prof", TASK_DEFAULT, TASK_OFF, CLOCK, 0, 0},
    {"task_trace_added_F", "added to it by -prof=trace", TASK_TRACE, TASK_OFF, CLOCK, 0, 0},
    {"response_added_F", "added by a timeline response", TASK_RESPONSE, TASK_OFF, CLOCK, 0, 0},
    {"response_batched_added_F", "the same, in batches", TASK_BATCHED, TASK_OFF, CLOCK, 0, 0},
    {"mapper_speedup", "round-robin / snapshot, a fault", FAULT_IN_TURN, NOTHING, FAULT_MAPPED, 0,
     1.5},
    {"mapper_no_fault_ratio", "snapshot / round-robin, no fault", HEALTHY_MAPPED, NOTHING,
     HEALTHY_IN_TURN, 1.1, 0},
};

struct results {
    double ns[MEASUREMENTS][ROUNDS];
    uint64_t records_lost[MEASUREMENTS];
};

void must(rsc_status status, const char *call)
{
    if (status == RSC_OK)
        return;
    fprintf(stderr, "bench: %s: %s\n", call, rsc_status_text(status));
    _Exit(EXIT_FAILURE);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_after_sorting(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

static void show_row(const struct row *row, const struct results *results, json_t *figures)
{
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double less = row->less == NOTHING ? 0 : results->ns[row->less][round];
        ratios[round] = (results->ns[row->measured][round] - less) / results->ns[row->per][round];
    }
    double median = median_after_sorting(ratios);
    printf("%-26s%-33s%6.2f %c  (%.2f to %.2f)", row->key, row->what, median,
           row->per == CLOCK ? 'F' : 'x', ratios[0], ratios[ROUNDS - 1]);
    if (row->at_most > 0)
        printf("  goal %g: %s", row->at_most, median <= row->at_most ? "met" : "MISSED");
    if (row->at_least > 0)
        printf("  goal %g: %s", row->at_least, median >= row->at_least ? "met" : "MISSED");
    if (results->records_lost[row->measured] > 0)
        printf("  TOO LOW: %" PRIu64 " records dropped", results->records_lost[row->measured]);
    printf("\n");
    json_object_set_new(figures, row->key, json_real(median));
}

/* In a child, since a peak never comes down again. */
static void show_memory(const char *profile, const char *key, json_t *figures)
{
    uint64_t *bytes =
        mmap(NULL, 2 * sizeof *bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = bytes == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        measure_memory(profile, bytes);
        _Exit(EXIT_SUCCESS);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        MUST(RSC_ERR_SYSTEM);
    discard_logs();
    printf("peak memory with %-12s %5.2f MiB after 1 million tasks, %5.2f MiB after 10 million\n",
           profile, (double)bytes[0] / RSCI_MIB, (double)bytes[1] / RSCI_MIB);
    json_object_set_new(figures, key, json_integer((json_int_t)(bytes[1] - bytes[0])));
}

int main(int argc, char **argv)
{
    unsetenv("RSCOPE_ARGS");
    if (argc > 1 && strcmp(argv[1], "idle") == 0) {
        show_idle_job(argc, argv);
        return EXIT_SUCCESS;
    }
    if (argc > 1 && strcmp(argv[1], "exports") == 0) {
        show_exports(NULL);
        return EXIT_SUCCESS;
    }
    discard_logs(); /* those of the idle job */
    json_t *figures = json_object();
    /* First, since a child's peak memory counts what this process had as it forked. */
    show_exports(figures);
    printf("\n");
    show_memory("-prof", "memory_default_growth_bytes", figures);
    show_memory("-prof=trace", "memory_trace_growth_bytes", figures);

    struct results results = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < MEASUREMENTS; i++) {
            results.ns[i][round] = measurements[i].measure(measurements[i].flags);
            results.records_lost[i] += discard_logs();
        }
    }
    printf("\nMedians of %d rounds, with their ranges:\n", ROUNDS);
    for (size_t i = 0; i < RSCI_COUNT_OF(rows); i++)
        show_row(&rows[i], &results, figures);
    double clock_ns = median_after_sorting(results.ns[CLOCK]);
    printf("F, one read of the processor's counter, is %.1f ns\n", clock_ns);
    json_object_set_new(figures, "F_ns", json_real(clock_ns));

    int failed = json_dump_file(figures, "bench.json", JSON_INDENT(2) | JSON_REAL_PRECISION(4));
    json_decref(figures);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
