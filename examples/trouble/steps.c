/* A bulk-synchronous solver. In each step every node computes, sends halos to its neighbours, and
 * meets the others at a barrier, at which it also arrives for each neighbour whose halos it has. */
#include "examples/must.h"
#include "examples/trouble/trouble.h"

#define COMPUTE_NS MS
#define STORE_NS (MS / 10) /* of one halo */
#define SLOW_STORE_NS (15 * MS)
#define COMPACTION_NS (10 * MS)
#define CRAWL_NS (1000 * MS)

enum {
    NEIGHBOURS = 2,
    HALOS = 8, /* for each neighbour, in each step */
    HALO_BYTES = 4096,
    STRAGGLER_FACTOR = 6,
    FLOOD_HALOS = 2400, /* of all senders together */
    COMPACTIONS = 8,
    STEPS_BEFORE_MISSING = 20
};

static uint32_t compute_task;
static uint32_t solve_task;
static uint32_t halo_put;
static uint32_t halos_done;
static uint32_t any;

static const struct job *job_of(const void *user)
{
    return user;
}

static int32_t compute(const struct rsc_rt_task *task)
{
    compute_for(has_trouble(job_of(task->user), STRAGGLER) ? STRAGGLER_FACTOR * COMPUTE_NS
                                                           : COMPUTE_NS);
    return 0;
}

static void store_halo(const struct rsc_rt_message *message)
{
    const struct job *job = job_of(message->user);
    bool is_slow = has_trouble(job, SLOW_RECEIVER) || job->scenario == ALL_SLOW;
    block_for(is_slow ? SLOW_STORE_NS : STORE_NS);
}

static void on_halos_done(const struct rsc_rt_message *message)
{
    const struct rsc_rt_barrier *step = message->payload.data;
    MUST(rsc_rt_barrier_arrive(message->rt, *step, 1, RSC_NO_EVENT, RSC_NO_BYTES));
}

static uint32_t compact(rsc_rt_work *work, void *user)
{
    (void)work, (void)user;
    block_for(COMPACTION_NS);
    return RSC_RT_WORK_MOVED | RSC_RT_WORK_AGAIN;
}

static void reduce_any(void *total, const void *value)
{
    *(uint32_t *)total |= *(const uint32_t *)value;
}

static void send_halos(const struct job *job, uint32_t node, uint32_t count,
                       struct rsc_rt_barrier step)
{
    static const char halo[HALO_BYTES];
    for (uint32_t i = 0; i < count; i++)
        MUST(rsc_rt_send(job->rt, node, halo_put, RSC_BYTES(halo)));
    MUST(rsc_rt_send(job->rt, node, halos_done, RSC_BYTES(step)));
}

static void exchange(const struct job *job, struct rsc_rt_barrier step)
{
    for (uint32_t distance = 1; distance <= NEIGHBOURS; distance++)
        send_halos(job, (job->node + distance) % job->nodes, HALOS, step);
    uint32_t senders = job->scenario == INCAST ? job->nodes - 1 : 0;
    if (senders > 0 && job->node != job->faulty)
        send_halos(job, job->faulty, FLOOD_HALOS / senders, step);
}

static uint32_t arrivals_of(const struct job *job)
{
    return job->nodes * (1 + NEIGHBOURS) + (job->scenario == INCAST ? job->nodes - 1 : 0);
}

static void start_compacting(const struct job *job)
{
    for (int i = 0; i < COMPACTIONS; i++) {
        rsc_rt_work *work;
        MUST(rsc_rt_work_create(job->rt, "compaction", compact, NULL, RSC_RT_ANY_NUMA, &work));
        MUST(rsc_rt_work_activate(work));
    }
}

/* Returns whether any node has run for long enough. */
static bool take_step(const struct job *job, struct rsc_rt_barrier step, uint32_t number,
                      int64_t end_ns)
{
    uint32_t is_time =
        job->scenario < DEADLOCK && rsc_job_time_ns(rsc_rt_profiler(job->rt)) >= end_ns;
    rsc_event computed;
    exchange(job, step);
    MUST(
        rsc_rt_spawn(job->rt, cpu_of(job, job->node), compute_task, RSC_NO_BYTES, NULL, &computed));
    if (!has_trouble(job, MISSING_ARRIVAL) || number < STEPS_BEFORE_MISSING)
        MUST(rsc_rt_barrier_arrive(job->rt, step, 1, computed, RSC_BYTES(is_time)));
    MUST(rsc_rt_wait(job->rt, step.event));
    MUST(rsc_rt_barrier_result(job->rt, step, &is_time, sizeof is_time));
    return is_time;
}

/* Node 0's own thread takes its steps, so that it can hold each of them back in a crawl. */
static uint32_t solve_from(const struct job *job, struct rsc_rt_barrier step)
{
    int64_t end_ns = rsc_job_time_ns(rsc_rt_profiler(job->rt)) + 1000 * MS * job->seconds;
    if (has_trouble(job, BGWORK_HOG))
        start_compacting(job);
    uint32_t steps = 1;
    for (; !take_step(job, step, steps, end_ns); steps++) {
        MUST(rsc_rt_barrier_advance(&step));
        if (job->scenario == CRAWL && job->node == 0)
            block_for(CRAWL_NS);
    }
    return steps;
}

static int32_t solve(const struct rsc_rt_task *task)
{
    solve_from(job_of(task->user), *(const struct rsc_rt_barrier *)task->args.data);
    return 0;
}

void steps_register(const struct job *job)
{
    void *user = (void *)job;
    MUST(rsc_rt_register_task(job->rt, "compute", compute, user, &compute_task));
    MUST(rsc_rt_register_task(job->rt, "solve", solve, user, &solve_task));
    MUST(rsc_rt_register_message(job->rt, "halo_put", store_halo, user, &halo_put));
    MUST(rsc_rt_register_message(job->rt, "halos_done", on_halos_done, user, &halos_done));
    MUST(rsc_rt_register_reduction(job->rt, "any", reduce_any, sizeof(uint32_t), &any));
}

void steps_run(const struct job *job)
{
    if (job->node != 0)
        return; /* it serves node 0 from its shutdown */
    const uint32_t no = 0;
    struct rsc_rt_barrier step;
    MUST(rsc_rt_barrier_create(job->rt,
                               &RSC_RT_BARRIER_OPTIONS(.arrivals = arrivals_of(job),
                                                       .reduction = any, .initial = RSC_BYTES(no),
                                                       .name = "step"),
                               &step));
    rsc_event *solved = must_allocate(job->nodes, sizeof *solved);
    for (uint32_t node = 1; node < job->nodes; node++)
        MUST(rsc_rt_spawn(job->rt, cpu_of(job, node), solve_task, RSC_BYTES(step), NULL,
                          &solved[node]));
    uint32_t steps = solve_from(job, step);
    for (uint32_t node = 1; node < job->nodes; node++)
        MUST(rsc_rt_wait(job->rt, solved[node]));
    free(solved);
    printf("%u steps on %u nodes\n", steps, job->nodes);
}
