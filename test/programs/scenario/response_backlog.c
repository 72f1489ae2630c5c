/* A processor that runs no responses. */
#include <stdatomic.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

static _Atomic uint64_t responses_run;

TASK(stick)
{
    (void)task;
    raise_flag("stuck");
    await_flag("unstick");
    return 0;
}

TASK(count_response)
{
    (void)task;
    responses_run++;
    return 0;
}

TASK(be_watched)
{
    (void)task;
    return 0;
}

static rsc_status launch_watched(rsc_processor destination)
{
    struct rsc_request request =
        RSC_REQUEST(RSC_MEASURE(RSC_OP_STATUS), .processor = destination, .task = count_response);
    rsc_event finish = RSC_NO_EVENT;
    rsc_status status =
        rsc_rt_spawn(rt, utility_of(me), be_watched, RSC_NO_BYTES, WITH(request), &finish);
    OK(rsc_rt_wait(rt, finish));
    return status;
}

/* With -ll:responses 64K. Every node aims its responses at node 1's CPU. */
SCENARIO(stuck_processor)
{
    if (me == 0)
        OK(rsc_rt_spawn(rt, cpu_of(1), stick, RSC_NO_BYTES, NULL, NULL));
    await_flag("stuck");
    uint64_t accepted = 0;
    rsc_status status;
    while ((status = launch_watched(cpu_of(1))) == RSC_OK)
        accepted++;
    EXPECT(status, ==, RSC_ERR_LIMIT);
    EXPECT(rsc_ask(rsc_rt_profiler(rt),
                   &RSC_REQUEST(RSC_MEASURE(RSC_AUDIT), .subject = RSC_SUBJECT_NODE,
                                .processor = cpu_of(1), .task = count_response),
                   NULL),
           ==, RSC_ERR_LIMIT);
    OK(launch_watched(utility_of(1)));
    meet();
    raise_flag("unstick");
    while ((status = launch_watched(cpu_of(1))) == RSC_ERR_LIMIT)
        nap();
    OK(status);

    uint64_t expected = 0;
    accepted += 2;
    post(1, RSC_BYTES(accepted));
    for (uint32_t node = 0; me == 1 && node < nodes; node++) {
        FETCH(node, accepted);
        expected += accepted;
    }
    shut_down();
    EXPECT(responses_run, ==, expected);
}
