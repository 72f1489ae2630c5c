/* Levels that change while the job runs: by a call, and for a watcher of snapshots. */
#include <rscope/snapshot.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

MESSAGE(chatter)
{
    (void)message;
}

TASK(chat)
{
    (void)task;
    for (uint32_t node = 0; node < nodes; node++)
        OK(rsc_rt_send(rt, node, chatter, RSC_BYTES(node)));
    return 0;
}

/* With -prof. The nodes and their domains go through the levels out of step with each other. */
SCENARIO(switching_levels)
{
    static const enum rsc_level levels[] = {RSC_LEVEL_OFF, RSC_LEVEL_TRACE, RSC_LEVEL_SUMMARY,
                                            RSC_LEVEL_SAMPLED, RSC_LEVEL_BINNED};
    rsc_profiler *profiler = rsc_rt_profiler(rt);
    struct rsc_rt_barrier barrier = {0};
    if (me == 0)
        OK(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = nodes), &barrier));
    SHARE(0, barrier);
    for (uint32_t round = 0; round < 200; round++) {
        rsc_event last = RSC_NO_EVENT;
        for (int i = 0; i < 20; i++)
            OK(rsc_rt_spawn(rt, cpu_of((me + 1) % nodes), chat, RSC_NO_BYTES, NULL, &last));
        OK(rsc_rt_barrier_arrive(rt, barrier, 1, last, RSC_NO_BYTES));
        for (enum rsc_domain domain = RSC_DOMAIN_OPS; domain <= RSC_DOMAIN_BARRIER; domain++) {
            enum rsc_level level = levels[(round / (domain + 1) + me) % COUNT_OF(levels)];
            OK(rsc_level_set(profiler, domain, level));
            EXPECT(rsc_level_get(profiler, domain), >=, level);
        }
        OK(rsc_rt_wait(rt, barrier.event));
        OK(rsc_rt_barrier_advance(&barrier));
    }
}

TASK(keep_busy)
{
    (void)task;
    await_flag("seen");
    return 0;
}

MESSAGE(keep_worker_busy)
{
    (void)message;
    await_flag("seen");
}

static rsc_status look_at(uint32_t node, struct rsc_snapshot *snapshot)
{
    nap();
    return rsc_snapshot_get(rsc_rt_profiler(rt), node, snapshot, sizeof *snapshot);
}

/* Node 1 has one of two processors and one of two workers stuck; node 2 is never watched. */
SCENARIO(snapshots)
{
    struct rsc_snapshot seen = {0};
    if (me == 0) {
        EXPECT(look_at(1, &seen), ==, RSC_ERR_NOT_MEASURED);
        OK(rsc_watch(rsc_rt_profiler(rt), 1));
        while (look_at(1, &seen) == RSC_ERR_NOT_YET)
            continue;
        uint64_t capacity_bytes = seen.free_bytes;
        new_instance(1, MIB);
        for (int i = 0; i < 4; i++)
            OK(rsc_rt_spawn(rt, cpu_of(1), keep_busy, RSC_NO_BYTES, NULL, NULL));
        OK(rsc_rt_send(rt, 1, keep_worker_busy, RSC_NO_BYTES));
        while (seen.ready_tasks != 3 || seen.processors_busy < 0.45 || seen.workers_busy < 0.45 ||
               seen.free_bytes == capacity_bytes)
            OK(look_at(1, &seen));
        EXPECT(seen.processors_busy < 0.55, ==, true);
        EXPECT(seen.workers, ==, 2);
        EXPECT(seen.processors, ==, 2);
        EXPECT(seen.free_bytes, ==, capacity_bytes - MIB);
        EXPECT(look_at(2, &seen), ==, RSC_ERR_NOT_MEASURED);
        raise_flag("seen");
        while (seen.ready_tasks > 0 || seen.processors_busy > 0)
            OK(look_at(1, &seen));
        OK(rsc_unwatch(rsc_rt_profiler(rt), 1));
        EXPECT(look_at(1, &seen), ==, RSC_ERR_NOT_MEASURED);
    }
    meet();
    while (rsc_level_get(rsc_rt_profiler(rt), RSC_DOMAIN_BGWORK) != RSC_LEVEL_OFF)
        nap();
}
