/* Stacks that are taken through the shared libraries, on two nodes. */
#include <string.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

/* With -ll:backlog 1K, the next send blocks deep inside the runtime. */
static const char ballast_bytes[2 * KIB];

MESSAGE(held_ballast)
{
    (void)message;
    await_flag("blocked");
}

TASK(note_block)
{
    (void)task;
    raise_flag("blocked");
    return 0;
}

TASK(block_in_send)
{
    OK(rsc_rt_spawn(rt, task->processor, note_block, RSC_NO_BYTES, NULL, NULL));
    OK(rsc_rt_send(rt, 0, held_ballast, RSC_BYTES(ballast_bytes)));
    OK(rsc_rt_send(rt, 0, held_ballast, RSC_NO_BYTES));
    EXPECT(rsc_rt_fail(task, 7), ==, 7);
    return 7;
}

static void check_stack(struct rsc_bytes response, enum rsc_occasion occasion, const char *function)
{
    struct rsc_frame frame = ROW_WHERE(response, RSC_OP_BACKTRACE, row.occasion == occasion);
    EXPECT(frame.depth, ==, 0);
    EXPECT(strncmp(frame.function, function, strlen(function)), ==, 0);
    EXPECT(strstr(frame.file, frame.line ? __FILE__ : "test/scenario") != NULL, ==, true);
}

SCENARIO(backtraces)
{
    if (me != 0)
        return;
    struct rsc_request request = addressed(RSC_REQUEST(RSC_MEASURE(RSC_OP_BACKTRACE)), 0, 0);
    OK(rsc_rt_spawn(rt, cpu_of(1), block_in_send, RSC_NO_BYTES, WITH(request), NULL));
    struct rsc_bytes response = await_response(0);
    check_stack(response, RSC_AT_LAUNCH, "run_backtraces");
    check_stack(response, RSC_AT_WAIT, "run_block_in_send");
    check_stack(response, RSC_AT_FAILURE, "run_block_in_send");
}
