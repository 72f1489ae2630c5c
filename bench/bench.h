/* What the benchmarks share. Each measurement gives nanoseconds for one repetition. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <rscope/common.h>

/* The flags for one measurement, as argc and argv. `profile` is a -prof flag, or NULL. */
struct arguments {
    int count;
    char *words[16];
};

struct arguments arguments_with(const char *profile);

/* Removes the logs of the last measurement, and returns how many records they say were lost. */
uint64_t discard_logs(void);

void must(rsc_status status, const char *call);
#define MUST(call) must(call, #call)

double measure_clock_read(const char *profile);
double measure_span(const char *profile);
double measure_snapshot(const char *profile);
double measure_task(const char *profile);
/* The same task with a request for its timeline, and a task that reads the response. */
double measure_task_with_response(const char *profile);
double measure_task_with_batched_response(const char *profile);
/* One whole run of examples/mapper, with these flags of its own. */
double measure_mapper(const char *flags);

/* The process's peak resident memory after 1 million and after 10 million empty tasks. */
void measure_memory(const char *profile, uint64_t bytes[2]);
/* Prints the speed and the peak memory of each format, and adds them to `figures`, if not NULL. */
struct json_t;
void show_exports(struct json_t *figures);
void show_idle_job(int argc, char **argv);

#endif
