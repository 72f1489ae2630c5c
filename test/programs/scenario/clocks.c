/* Job time against the truth. No time namespace shifts the wall clock, so all nodes can read that,
 * and node 0's readings before and after say what its job time was at any moment in between. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

enum {
    LOOKS = 60,
    LOOK_EVERY_MS = 25,
    LAPS = 50
};

struct reading {
    int64_t job_ns;
    int64_t wall_ns;
    int64_t doubt_ns;
};

static int64_t system_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static struct reading read_clocks(void)
{
    struct reading best = {.doubt_ns = INT64_MAX};
    for (int i = 0; i < 16; i++) {
        int64_t before = system_ns(CLOCK_REALTIME);
        int64_t job_ns = now_ns();
        int64_t width_ns = system_ns(CLOCK_REALTIME) - before;
        if (width_ns < best.doubt_ns)
            best = (struct reading){job_ns, before + width_ns / 2, width_ns};
    }
    return best;
}

static int64_t own_bound_ns(void)
{
    struct rsc_time bound = info_of(ask(RSC_REQUEST(RSC_MEASURE(RSC_WORKER_TIME),
                                                    .subject = RSC_SUBJECT_NODE, .node = me)))
                                .clock_error;
    EXPECT(bound.present, ==, true);
    return bound.ns;
}

struct baton {
    struct rsc_rt_barrier barrier;
    uint32_t legs_left;
};

/* Arrives, and launches a task here and the next leg on the next node. A lap is a generation. */
TASK(leg)
{
    struct baton baton;
    if (task->args.size != sizeof baton)
        return 0;
    memcpy(&baton, task->args.data, sizeof baton);
    OK(rsc_rt_barrier_arrive(rt, baton.barrier, 1, RSC_NO_EVENT, RSC_NO_BYTES));
    OK(rsc_rt_spawn(rt, cpu_of(me), leg, RSC_NO_BYTES, NULL, NULL));
    if (--baton.legs_left % nodes == 0)
        OK(rsc_rt_barrier_advance(&baton.barrier));
    if (baton.legs_left > 0)
        OK(rsc_rt_spawn(rt, cpu_of((me + 1) % nodes), leg, RSC_BYTES(baton), NULL, NULL));
    return 0;
}

/* Causes and effects of each kind, close together, for the test to find in the logs. */
static void run_relay(void)
{
    const uint32_t owner = nodes - 1;
    struct baton baton = {.legs_left = LAPS * nodes};
    if (me == owner)
        OK(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = nodes), &baton.barrier));
    SHARE(owner, baton);
    if (me == owner)
        OK(rsc_rt_spawn(rt, cpu_of(me), leg, RSC_BYTES(baton), NULL, NULL));
    for (int lap = 0; lap < LAPS; lap++) {
        OK(rsc_rt_wait(rt, baton.barrier.event));
        OK(rsc_rt_barrier_advance(&baton.barrier));
    }
}

/* Prints each node's worst figures, and its monotonic clock. */
SCENARIO(true_time)
{
    run_relay();
    int64_t worst_error_ns = 0;
    int64_t worst_bound_ns = 0;
    for (int look = 0; look < LOOKS; look++) {
        struct reading before = read_clocks();
        SHARE(0, before);
        /* A round may end between any two of these, and then one of the two bounds is the right
         * one. */
        int64_t bound_ns = own_bound_ns();
        struct reading own = read_clocks();
        int64_t later_bound_ns = own_bound_ns();
        bound_ns = later_bound_ns > bound_ns ? later_bound_ns : bound_ns;
        nanosleep(&(struct timespec){.tv_nsec = LOOK_EVERY_MS * MS}, NULL);
        meet();
        struct reading after = read_clocks();
        SHARE(0, after);

        double rate =
            (double)(after.job_ns - before.job_ns) / (double)(after.wall_ns - before.wall_ns);
        int64_t truth = before.job_ns + (int64_t)(rate * (double)(own.wall_ns - before.wall_ns));
        int64_t error_ns = llabs(own.job_ns - truth);
        EXPECT(error_ns, <=, bound_ns + before.doubt_ns + own.doubt_ns + after.doubt_ns);
        worst_error_ns = error_ns > worst_error_ns ? error_ns : worst_error_ns;
        worst_bound_ns = bound_ns > worst_bound_ns ? bound_ns : worst_bound_ns;
    }
    printf("node %u: up %" PRId64 " s, error %" PRId64 " ns, bound %" PRId64 " ns\n", me,
           system_ns(CLOCK_MONOTONIC) / (1000 * MS), worst_error_ns, worst_bound_ns);
}
