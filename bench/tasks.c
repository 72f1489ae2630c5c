/* Empty tasks on one processor, spawned a thousand at a time by a task on that processor. */
#include <sys/resource.h>

#include <rscope/runtime.h>

#include "base/clock.h"
#include "bench/bench.h"

#define BATCH_NS RSCI_MS

enum {
    TASKS_AT_A_TIME = 1000,
    MILLION = 1000000
};

enum responses {
    NONE,
    A_TASK_EACH,
    BATCHED
};

struct job {
    enum responses responses;
    rsc_rt *rt;
    uint32_t empty;
    uint32_t driver;
    uint32_t reader;
    uint64_t timelines_read;
};

static int32_t do_nothing(const struct rsc_rt_task *task)
{
    (void)task;
    return 0;
}

static int32_t read_timelines(const struct rsc_rt_task *task)
{
    struct job *job = task->user;
    struct rsc_bytes response;
    for (struct rsc_bytes batch = task->args; rsc_response_next(&batch, &response) == RSC_OK;) {
        struct rsc_op_timeline timeline;
        MUST(rsc_response_get(response, RSC_OP_TIMELINE, 0, &timeline, sizeof timeline));
        job->timelines_read += timeline.completed.present;
    }
    return 0;
}

/* The responses run on the same processor, so that the figure has no thread's wake-up in it. */
static int32_t drive(const struct rsc_rt_task *task)
{
    const struct job *job = task->user;
    struct rsc_request request =
        RSC_REQUEST(RSC_MEASURE(RSC_OP_TIMELINE), .processor = task->processor, .task = job->reader,
                    .batch_ns = job->responses == BATCHED ? BATCH_NS : 0);
    const struct rsc_rt_launch *launch =
        job->responses == NONE ? NULL : &RSC_RT_LAUNCH(.requests = &request, .request_count = 1);
    for (uint64_t left = *(const uint64_t *)task->args.data; left > 0; left -= TASKS_AT_A_TIME) {
        rsc_event last = RSC_NO_EVENT;
        for (int i = 0; i < TASKS_AT_A_TIME; i++)
            MUST(rsc_rt_spawn(job->rt, task->processor, job->empty, RSC_NO_BYTES, launch, &last));
        MUST(rsc_rt_wait(job->rt, last));
    }
    return 0;
}

static void start(struct job *job, struct arguments arguments)
{
    MUST(rsc_rt_create(&arguments.count, arguments.words, &job->rt));
    MUST(rsc_rt_register_task(job->rt, "empty", do_nothing, NULL, &job->empty));
    MUST(rsc_rt_register_task(job->rt, "driver", drive, job, &job->driver));
    MUST(rsc_rt_register_task(job->rt, "reader", read_timelines, job, &job->reader));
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
static double time_tasks(const char *profile, enum responses responses)
{
    struct job job = {.responses = responses};
    struct arguments arguments = arguments_with(profile);
    if (profile) /* a dropped record is cheaper than a kept one */
        arguments.words[arguments.count++] = (char *)"-prof:buffer=128M";
    start(&job, arguments);
    int64_t before = rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID);
    run(&job, MILLION);
    MUST(rsc_rt_shutdown(job.rt));
    int64_t cpu_ns = rsci_system_time_ns(CLOCK_PROCESS_CPUTIME_ID) - before;
    must(job.timelines_read == (responses == NONE ? 0 : MILLION) ? RSC_OK : RSC_ERR_STATE,
         "counting the responses");
    return (double)cpu_ns / MILLION;
}

double measure_task(const char *profile)
{
    return time_tasks(profile, NONE);
}

double measure_task_with_response(const char *profile)
{
    return time_tasks(profile, A_TASK_EACH);
}

double measure_task_with_batched_response(const char *profile)
{
    return time_tasks(profile, BATCHED);
}

static uint64_t peak_resident_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * RSCI_KIB;
}

void measure_memory(const char *profile, uint64_t bytes[2])
{
    struct job job = {.responses = NONE};
    start(&job, arguments_with(profile));
    run(&job, MILLION);
    bytes[0] = peak_resident_bytes();
    run(&job, 9 * MILLION);
    bytes[1] = peak_resident_bytes();
    MUST(rsc_rt_shutdown(job.rt));
}
