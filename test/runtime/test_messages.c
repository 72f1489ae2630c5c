#include <stdalign.h>

#include "test/runtime/fixture.h"

static uint32_t message_id;
static rsc_event all_handled;
static uint32_t expected;
static uint32_t handled; /* plain, since handlers run one at a time */
static char padding[100000];

static void start_with_handler(const char *flags, rsc_rt_handler_fn handler, uint32_t messages)
{
    create_runtime(flags);
    MUST(rsc_rt_register_message(rt, "note", handler, &handled, &message_id));
    MUST(rsc_rt_start(rt));
    all_handled = new_event();
    expected = messages;
}

static void count_handled(const struct rsc_rt_message *message)
{
    if (++*(uint32_t *)message->user == expected)
        trigger(all_handled);
}

static size_t size_of_message(uint32_t number)
{
    return sizeof number + (number % 100 == 0 ? sizeof padding - sizeof number : number % 61);
}

static void check_sequence(const struct rsc_rt_message *message)
{
    if (*(const uint32_t *)message->payload.data != handled ||
        message->payload.size != size_of_message(handled) || message->source != 0 ||
        (uintptr_t)message->payload.data % alignof(max_align_t) != 0)
        ck_abort_msg("message %u is not what was sent", handled);
    count_handled(message);
}

static const char *const flow_limits[] = {"-ll:bgwork 4", "-ll:credit 1K",
                                          "-ll:bgwork 1 -ll:credit 1K -ll:backlog 1K"};

START_TEST(messages_to_self_are_handled_in_order)
{
    start_with_handler(flow_limits[_i], check_sequence, 10000);
    for (uint32_t number = 0; number < expected; number++) {
        memcpy(padding, &number, sizeof number);
        MUST(rsc_rt_send(rt, 0, message_id, (struct rsc_bytes){padding, size_of_message(number)}));
    }
    MUST(rsc_rt_wait(rt, all_handled));
}
END_TEST

static atomic_int sent;

static int32_t send_ten(const struct rsc_rt_task *task)
{
    for (int i = 0; i < 10; i++, sent++)
        MUST(rsc_rt_send(task->rt, 0, message_id, (struct rsc_bytes){padding, 4 * RSCI_KIB}));
    return 0;
}

START_TEST(backlog_blocks_a_task_and_frees_its_processor)
{
    start_with_handler("-ll:bgwork 1 -ll:backlog 10K", count_handled, 10);
    occupy_worker();
    rsc_event sender = run(cpu(0), send_ten, NULL, NULL);
    drain(cpu(0));
    ck_assert_int_eq(sent, 3);
    free_worker();
    MUST(rsc_rt_wait(rt, sender));
    MUST(rsc_rt_wait(rt, all_handled));
}
END_TEST

static void flood_once(const struct rsc_rt_message *message)
{
    if (handled == 0)
        send_ten(&(struct rsc_rt_task){.rt = message->rt});
    count_handled(message);
}

START_TEST(backlog_never_blocks_a_handler)
{
    start_with_handler("-ll:bgwork 1 -ll:backlog 1K", flood_once, 11);
    MUST(rsc_rt_send(rt, 0, message_id, RSC_NO_BYTES));
    MUST(rsc_rt_wait(rt, all_handled));
}
END_TEST

static void try_to_block(const struct rsc_rt_message *message)
{
    EXPECT(rsc_rt_wait(rt, all_handled), RSC_ERR_STATE);
    EXPECT(rsc_rt_shutdown(rt), RSC_ERR_STATE);
    count_handled(message);
    MUST(rsc_rt_wait(message->rt, all_handled));
}

START_TEST(handler_may_wait_only_for_what_has_triggered)
{
    start_with_handler("", try_to_block, 1);
    MUST(rsc_rt_send(rt, 0, message_id, RSC_NO_BYTES));
    MUST(rsc_rt_wait(rt, all_handled));
}
END_TEST

START_TEST(shutdown_handles_what_is_still_queued)
{
    start_with_handler("-ll:credit 1K", count_handled, 0);
    for (int i = 0; i < 5000; i++)
        MUST(rsc_rt_send(rt, 0, message_id, (struct rsc_bytes){padding, 500}));
    stop_runtime();
    ck_assert_uint_eq(handled, 5000);
}
END_TEST

START_TEST(messages_show_as_traffic_and_as_handler_time)
{
    start_with_handler("-prof -ll:bgwork 1", count_handled, 10);
    MUST(rsc_rt_wait(rt, run(cpu(0), send_ten, NULL, NULL)));
    MUST(rsc_rt_wait(rt, all_handled));
    occupy_worker(); /* so the last handler has returned */
    struct rsc_bytes response =
        await_reply(ask(RSC_REQUEST(.subject = RSC_SUBJECT_NODE, RSC_MEASURE(RSC_TRAFFIC))));
    struct rsc_traffic traffic = ROW_OF(response, RSC_TRAFFIC, 0);
    ck_assert_str_eq(traffic.kind, "note");
    ck_assert(traffic.queued.messages == 10 && traffic.handled.messages == 10);
    ck_assert(traffic.queued.bytes >= 40 * RSCI_KIB &&
              traffic.handled.bytes == traffic.queued.bytes);
    struct rsc_worker_kind handlers = worker_kind("note");
    ck_assert_uint_eq(handlers.count, 10);
    ck_assert_str_eq(handlers.inside, "message handlers");
    free_worker();
}
END_TEST

SUITE(rt_messages)
{
    TCase *messages = add_runtime_case(suite, "messages");
    tcase_add_loop_test(messages, messages_to_self_are_handled_in_order, 0,
                        RSCI_COUNT_OF(flow_limits));
    tcase_add_test(messages, backlog_blocks_a_task_and_frees_its_processor);
    tcase_add_test(messages, backlog_never_blocks_a_handler);
    tcase_add_test(messages, handler_may_wait_only_for_what_has_triggered);
    tcase_add_test(messages, shutdown_handles_what_is_still_queued);
    tcase_add_test(messages, messages_show_as_traffic_and_as_handler_time);
}
