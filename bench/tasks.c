/* Empty tasks on one processor, spawned a thousand at a time by a task on that processor. */
#include <sys/resource.h>

#include <rscope/runtime.h>

#include "base/clock.h"
#include "bench/bench.h"

enum {
    TASKS_AT_A_TIME = 1000,
    MILLION = 1000000
};

struct job {
    rsc_rt *rt;
    uint32_t empty;
    uint32_t driver;
};

static int32_t do_nothing(const struct rsc_rt_task *task)
{
    (void)task;
    return 0;
}

static int32_t drive(const struct rsc_rt_task *task)
{
    const struct job *job = task->user;
    for (uint64_t left = *(const uint64_t *)task->args.data; left > 0; left -= TASKS_AT_A_TIME) {
        rsc_event last = RSC_NO_EVENT;
        for (int i = 0; i < TASKS_AT_A_TIME; i++)
            MUST(rsc_rt_spawn(job->rt, task->processor, job->empty, RSC_NO_BYTES, NULL, &last));
        MUST(rsc_rt_wait(job->rt, last));
    }
    return 0;
}

static void start(struct job *job, struct arguments arguments)
{
    MUST(rsc_rt_create(&arguments.count, arguments.words, &job->rt));
    MUST(rsc_rt_register_task(job->rt, "empty", do_nothing, NULL, &job->empty));
    MUST(rsc_rt_register_task(job->rt, "driver", drive, job, &job->driver));
    MUST(rsc_rt_start(job->rt));
}

static void run(const struct job *job, uint64_t tasks)
{
    rsc_event done;
    MUST(rsc_rt_spawn(job->rt, rsc_rt_processor(job->rt, 0, RSC_PROCESSOR_CPU, 0), job->driver,
                      RSC_BYTES(tasks), NULL, &done));
    MUST(rsc_rt_wait(job->rt, done));
}

/* The whole process's CPU time, with the monitor and the last flush. */
double measure_task(const char *profile)
{
    struct job job;
    struct arguments arguments = arguments_with(profile);
    if (profile) /* a dropped record is cheaper than a kept one */
        arguments.words[arguments.count++] = (char *)"-prof:buffer=128M";
    start(&job, arguments);
    int64_t before = rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID);
    run(&job, MILLION);
    MUST(rsc_rt_shutdown(job.rt));
    return (double)(rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID) - before) / MILLION;
}

static uint64_t peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * RSCI_KIB;
}

void measure_memory(const char *profile, uint64_t bytes[2])
{
    struct job job;
    start(&job, arguments_with(profile));
    run(&job, MILLION);
    bytes[0] = peak_resident_bytes();
    run(&job, 9 * MILLION);
    bytes[1] = peak_resident_bytes();
    MUST(rsc_rt_shutdown(job.rt));
}
