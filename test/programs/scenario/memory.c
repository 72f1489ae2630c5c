/* Instances, fills and copies, for every choice of launcher, source and target. */
#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

/* More pieces than a copy keeps in flight, and a last one that is short. */
#define BYTES (5 * MIB + 12)
#define MARGIN 40

static rsc_instance instance_on(uint32_t node, uint64_t bytes, rsc_event *ready)
{
    rsc_instance instance;
    OK(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, node), bytes, NULL, &instance, ready));
    return instance;
}

struct copied {
    rsc_instance instance;
    uint8_t pattern[7]; /* out of step with the pieces, so that one in the wrong place shows */
};

TASK(inspect_copy)
{
    const struct copied *copied = task->args.data;
    void *data;
    uint64_t size;
    OK(rsc_rt_instance_data(task->rt, copied->instance, &data, &size));
    EXPECT(size, ==, BYTES + 2 * MARGIN);
    const uint8_t *bytes = data;
    for (size_t i = 0; i < MARGIN; i++)
        EXPECT(bytes[i] | bytes[MARGIN + BYTES + i], ==, 0);
    for (size_t i = 0; i < BYTES; i++)
        EXPECT(bytes[MARGIN + i], ==, copied->pattern[(i + 1) % sizeof copied->pattern]);
    return 0;
}

static void copy_between(uint32_t from, uint32_t to)
{
    struct copied copied = {.pattern = {1, 2, 3, 4, (uint8_t)me, (uint8_t)from, (uint8_t)to}};
    const uint64_t filled = (BYTES / sizeof copied.pattern + 1) * sizeof copied.pattern;
    rsc_event ready[2];
    rsc_event done;
    rsc_instance source = instance_on(from, filled, &ready[0]);
    copied.instance = instance_on(to, BYTES + 2 * MARGIN, &ready[1]);
    OK(rsc_rt_fill(rt, at(source, 0), filled, RSC_BYTES(copied.pattern),
                   &RSC_RT_LAUNCH(.after = ready[0]), &ready[0]));
    OK(rsc_rt_merge(rt, ready, 2, &done));
    OK(rsc_rt_copy(rt, at(copied.instance, MARGIN), at(source, 1), BYTES,
                   &RSC_RT_LAUNCH(.after = done), &done));
    OK(rsc_rt_instance_destroy(rt, source, &RSC_RT_LAUNCH(.after = done), &done));
    OK(rsc_rt_spawn(rt, cpu_of(to), inspect_copy, RSC_BYTES(copied), &RSC_RT_LAUNCH(.after = done),
                    &done));
    OK(rsc_rt_instance_destroy(rt, copied.instance, &RSC_RT_LAUNCH(.after = done), &done));
    OK(rsc_rt_wait(rt, done));
}

SCENARIO(copies)
{
    for (uint32_t pair = 0; pair < nodes * nodes; pair++)
        copy_between(pair / nodes, pair % nodes);
}

static void expect_failed_copy(struct rsc_rt_place target, struct rsc_rt_place source,
                               uint64_t bytes, rsc_status reason)
{
    static uint32_t tag;
    struct rsc_request request = addressed(RSC_REQUEST(RSC_MEASURE(RSC_OP_STATUS)), me, ++tag);
    rsc_event finish;
    OK(rsc_rt_copy(rt, target, source, bytes,
                   &RSC_RT_LAUNCH(.requests = &request, .request_count = 1), &finish));
    EXPECT(rsc_rt_wait(rt, finish), ==, RSC_ERR_POISONED);
    struct rsc_op_status status;
    READ_ROW(await_response(tag), RSC_OP_STATUS, 0, status);
    EXPECT(status.result, ==, RSC_OP_FAILED);
    EXPECT(status.error_code, ==, reason);
}

static rsc_instance ready_instance_on(uint32_t node)
{
    rsc_event ready;
    rsc_instance instance = instance_on(node, BYTES, &ready);
    OK(rsc_rt_wait(rt, ready));
    return instance;
}

SCENARIO(failed_copies)
{
    uint32_t from = (me + 1) % nodes;
    rsc_instance source = ready_instance_on(from);
    rsc_instance target = ready_instance_on((me + 2) % nodes);
    expect_failed_copy(at(target, 1), at(source, 0), BYTES, RSC_ERR_ARGUMENT);
    expect_failed_copy(at(target, 0), at(source, 1), BYTES, RSC_ERR_ARGUMENT);
    expect_failed_copy(at(target, UINT64_MAX), at(source, 0), 2, RSC_ERR_ARGUMENT);

    rsc_event done;
    OK(rsc_rt_copy(rt, at(target, BYTES), at(source, 0), 0, NULL, &done));
    OK(rsc_rt_instance_destroy(rt, target, &RSC_RT_LAUNCH(.after = done), &done));
    OK(rsc_rt_wait(rt, done));
    expect_failed_copy(at(target, 0), at(source, 0), BYTES, RSC_ERR_HANDLE);
    expect_failed_copy(at(target, 0), at(source, 0), 0, RSC_ERR_HANDLE);
    expect_failed_copy(at(source, 0), at(target, 0), BYTES, RSC_ERR_HANDLE);

    const char pattern = 1;
    OK(rsc_rt_fill(rt, at(source, 1), BYTES, RSC_BYTES(pattern), NULL, &done));
    EXPECT(rsc_rt_wait(rt, done), ==, RSC_ERR_POISONED);
    instance_on(from, 1024 * MIB, &done);
    EXPECT(rsc_rt_wait(rt, done), ==, RSC_ERR_POISONED);
}
