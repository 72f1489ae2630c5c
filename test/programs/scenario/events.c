/* Tasks and events whose launcher, runner and watcher are three different nodes. */
#include <stdatomic.h>
#include <string.h>

#include "test/programs/scenario/mail.h"

static _Atomic uint32_t runs;

/* Its result is its argument. */
TASK(counted)
{
    EXPECT(task->processor, ==, cpu_of(me));
    runs++;
    return *(const int32_t *)task->args.data;
}

static rsc_event spawn_on(uint32_t node, rsc_event after, int32_t result)
{
    rsc_event finish;
    OK(rsc_rt_spawn(rt, cpu_of(node), counted, RSC_BYTES(result), &RSC_RT_LAUNCH(.after = after),
                    &finish));
    return finish;
}

static rsc_event user_event_of(uint32_t owner)
{
    rsc_event event = me == owner ? user_event() : RSC_NO_EVENT;
    SHARE(owner, event);
    return event;
}

static rsc_event launched_by(uint32_t launcher, uint32_t runner, rsc_event after, int32_t result)
{
    rsc_event finish = me == launcher ? spawn_on(runner, after, result) : RSC_NO_EVENT;
    SHARE(launcher, finish);
    return finish;
}

/* Calls `trial` with every choice of three nodes, the same or not. */
static void for_all_roles(void (*trial)(uint32_t first, uint32_t second, uint32_t third))
{
    for (uint32_t i = 0; i < nodes * nodes * nodes; i++) {
        trial(i % nodes, i / nodes % nodes, i / nodes / nodes);
        meet();
    }
}

static void release(uint32_t launcher, uint32_t runner, uint32_t owner)
{
    uint32_t before = runs;
    rsc_event gate = user_event_of(owner);
    rsc_event finish = launched_by(launcher, runner, gate, 0);
    EXPECT(rsc_rt_test(rt, finish), ==, RSC_ERR_NOT_YET);
    EXPECT(runs, ==, before);
    meet();
    if (me == (owner + 1) % nodes)
        OK(rsc_rt_trigger(rt, gate, RSC_NO_EVENT));
    OK(rsc_rt_wait(rt, finish));
    EXPECT(runs, ==, before + (me == runner));
}

SCENARIO(remote_preconditions)
{
    for_all_roles(release);
}

static void poison(uint32_t launcher, uint32_t runner, uint32_t owner)
{
    rsc_event gate = user_event_of(owner);
    rsc_event never = user_event_of(runner);
    rsc_event echo = user_event_of(launcher);
    rsc_event finish = launched_by(launcher, runner, gate, 0);
    rsc_event merged;
    OK(rsc_rt_merge(rt, (const rsc_event[]){never, echo}, 2, &merged));
    if (me == runner)
        OK(rsc_rt_trigger(rt, echo, finish));
    if (me == (owner + 1) % nodes)
        OK(rsc_rt_poison(rt, gate));
    EXPECT(rsc_rt_wait(rt, merged), ==, RSC_ERR_POISONED);
    EXPECT(rsc_rt_wait(rt, finish), ==, RSC_ERR_POISONED);
    EXPECT(runs, ==, 0);
}

SCENARIO(remote_poison)
{
    for_all_roles(poison);
    rsc_event failed = launched_by(0, 1, RSC_NO_EVENT, 7);
    EXPECT(rsc_rt_wait(rt, launched_by(1, 2, failed, 0)), ==, RSC_ERR_POISONED);
    EXPECT(runs, ==, me == 1);
}

static void cancel(uint32_t launcher, uint32_t runner, uint32_t canceller)
{
    rsc_event gate = user_event_of(canceller);
    rsc_event finish = launched_by(launcher, runner, gate, 0);
    if (me == canceller)
        OK(rsc_rt_cancel(rt, finish));
    EXPECT(rsc_rt_wait(rt, finish), ==, RSC_ERR_POISONED);
    if (me == canceller)
        OK(rsc_rt_trigger(rt, gate, RSC_NO_EVENT));
}

SCENARIO(remote_cancellation)
{
    for_all_roles(cancel);
    rsc_event done = launched_by(0, 1, RSC_NO_EVENT, 0);
    OK(rsc_rt_wait(rt, done));
    OK(rsc_rt_cancel(rt, done));
    meet();
    OK(rsc_rt_wait(rt, done));
    shut_down();
    EXPECT(runs, ==, me == 1);
}

/* Events are reused as these finish, while other nodes still ask about their earlier lives. */
SCENARIO(chains)
{
    enum {
        LAPS = 300
    };
    rsc_event links[LAPS];
    rsc_event last = RSC_NO_EVENT;
    uint32_t next = (me + 1) % nodes;
    uint32_t previous = (me + nodes - 1) % nodes;
    for (uint32_t lap = 0; lap < LAPS; lap++) {
        for (uint32_t node = 0; node < nodes; node++)
            last = spawn_on(node, last, 0);
        post(next, RSC_BYTES(last));
        FETCH(previous, links[lap]);
        last = links[lap];
    }
    for (uint32_t lap = LAPS; lap-- > 0;)
        OK(rsc_rt_wait(rt, links[lap]));
    shut_down();
    EXPECT(runs, ==, LAPS * nodes);
}

static char large_arguments[MIB];

TASK(compare_arguments)
{
    EXPECT(task->args.size, ==, sizeof large_arguments);
    EXPECT(memcmp(task->args.data, large_arguments, task->args.size), ==, 0);
    return 0;
}

TASK(spawn_and_wait)
{
    rsc_event finish;
    OK(rsc_rt_spawn(task->rt, cpu_of((me + 1) % nodes), compare_arguments,
                    RSC_BYTES(large_arguments), NULL, &finish));
    return rsc_rt_wait(task->rt, finish);
}

/* Each node's only processor is held by a task that waits for the next node's. */
SCENARIO(remote_spawn)
{
    for (size_t i = 0; i < sizeof large_arguments; i++)
        large_arguments[i] = (char)(i % 127);
    meet();
    rsc_event finish;
    OK(rsc_rt_spawn(rt, cpu_of((me + 1) % nodes), spawn_and_wait, RSC_NO_BYTES, NULL, &finish));
    OK(rsc_rt_wait(rt, finish));
}

/* Only their owner can tell that these were never issued. They are two lives of one event, and both
 * are asked about before either is answered. */
SCENARIO(unissued_events)
{
    rsc_event real = user_event_of(0);
    if (me == 1) {
        rsc_event first = spawn_on(2, real + 5, 0);
        rsc_event second = spawn_on(2, real + 6, 0);
        EXPECT(rsc_rt_wait(rt, first), ==, RSC_ERR_POISONED);
        EXPECT(rsc_rt_wait(rt, second), ==, RSC_ERR_POISONED);
        EXPECT(rsc_rt_wait(rt, spawn_on(0, real + 5, 0)), ==, RSC_ERR_POISONED);
        EXPECT(rsc_rt_wait(rt, real + 1), ==, RSC_ERR_POISONED);
        OK(rsc_rt_trigger(rt, real, RSC_NO_EVENT));
    }
    OK(rsc_rt_wait(rt, real));
    EXPECT(runs, ==, 0);
}
