/* What the records of single items say of instances, events and barriers. Each scenario has three
 * nodes. Node 0 acts, and then reads the records of all. */
#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

#define RECORDS(measurement)                                          \
    RSC_REQUEST(RSC_MEASURE(measurement), .subject = RSC_SUBJECT_JOB, \
                .window = RSC_WINDOW_UNTIL_ENDED)

/* Returns once every node keeps records of the domain. */
static rsc_ticket open_window(struct rsc_request request, enum rsc_domain domain)
{
    rsc_ticket ticket = 0;
    request = addressed(request, 0, 0);
    if (me == 0)
        OK(rsc_ask(rsc_rt_profiler(rt), &request, &ticket));
    while (rsc_level_get(rsc_rt_profiler(rt), domain) != RSC_LEVEL_TRACE)
        nap();
    meet();
    return ticket;
}

static struct rsc_bytes close_window(rsc_ticket ticket)
{
    OK(rsc_request_end(rsc_rt_profiler(rt), ticket));
    return await_response(0);
}

/* ---- Operations ---- */

struct expected_operation {
    enum rsc_op_type type;
    uint32_t node;
    rsc_instance source;
    rsc_instance target;
    uint32_t target_node;
    uint64_t bytes;
    enum rsc_op_result result;
    rsc_event finish;
};

static struct expected_operation expected[32];
static size_t expected_count;

static void expect(struct expected_operation operation, rsc_event finish)
{
    EXPECT(rsc_rt_wait(rt, finish) == RSC_OK, ==, operation.result == RSC_OP_SUCCEEDED);
    operation.finish = finish;
    expected[expected_count++] = operation;
}

TASK(plain_task)
{
    (void)task;
    return 0;
}

/* Each node's pair, in the order of `instances`. */
static void allocate_and_fill(rsc_instance instances[3][2])
{
    rsc_event done;
    for (uint32_t node = 0; node < 3; node++) {
        for (uint64_t i = 0; i < 2; i++) {
            uint64_t bytes = (4 + node + i) * KIB;
            OK(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, node), bytes, NULL,
                                      &instances[node][i], &done));
            expect((struct expected_operation){RSC_OP_TYPE_ALLOCATION, node, 0, instances[node][i],
                                               node, .bytes = bytes},
                   done);
        }
        OK(rsc_rt_fill(rt, at(instances[node][0], 8), 800, RSC_BYTES((double){1}), NULL, &done));
        expect((struct expected_operation){RSC_OP_TYPE_FILL, node, 0, instances[node][0], node,
                                           .bytes = 800},
               done);
    }
}

static void copy_each_way(rsc_instance instances[3][2])
{
    const uint32_t ways[][2] = {{0, 0}, {0, 1}, {1, 0}, {1, 1}, {1, 2}};
    rsc_event done;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        rsc_instance source = instances[ways[i][0]][0];
        rsc_instance target = instances[ways[i][1]][1];
        OK(rsc_rt_copy(rt, at(target, 16), at(source, 32), 100 + i, NULL, &done));
        expect((struct expected_operation){RSC_OP_TYPE_COPY, ways[i][0], source, target, ways[i][1],
                                           .bytes = 100 + i},
               done);
    }
    rsc_event never = user_event();
    OK(rsc_rt_poison(rt, never));
    OK(rsc_rt_copy(rt, at(instances[2][1], 0), at(instances[1][0], 0), 7,
                   &RSC_RT_LAUNCH(.after = never), &done));
    expect((struct expected_operation){RSC_OP_TYPE_COPY, 1, instances[1][0], instances[2][1], 2, 7,
                                       .result = RSC_OP_CANCELLED},
           done);
}

static void operate(void)
{
    rsc_instance instances[3][2];
    allocate_and_fill(instances);
    copy_each_way(instances);
    rsc_event done;
    for (uint32_t node = 0; node < 3; node++) {
        OK(rsc_rt_instance_destroy(rt, instances[node][0], NULL, &done));
        expect((struct expected_operation){RSC_OP_TYPE_RELEASE, node, 0, instances[node][0],
                                           .target_node = node},
               done);
        OK(rsc_rt_spawn(rt, cpu_of(node), plain_task, RSC_NO_BYTES, NULL, &done));
        expect((struct expected_operation){RSC_OP_TYPE_TASK, .node = node}, done);
    }
}

static rsc_memory memory_if(rsc_instance instance, uint32_t node)
{
    return instance ? rsc_rt_system_memory(rt, node) : 0;
}

static void check_operation(struct rsc_bytes response, const struct expected_operation *operation)
{
    struct rsc_operation_record record =
        ROW_WHERE(response, RSC_OP_RECORDS, row.finish == operation->finish);
    EXPECT(record.type, ==, operation->type);
    EXPECT(record.node, ==, operation->node);
    EXPECT(record.result, ==, operation->result);
    EXPECT(record.source_instance, ==, operation->source);
    EXPECT(record.source_memory, ==, memory_if(operation->source, operation->node));
    EXPECT(record.target_instance, ==, operation->target);
    EXPECT(record.target_memory, ==, memory_if(operation->target, operation->target_node));
    EXPECT(record.bytes, ==, operation->bytes);
}

SCENARIO(operation_records)
{
    rsc_ticket ticket = open_window(RECORDS(RSC_OP_RECORDS), RSC_DOMAIN_OPS);
    if (me != 0)
        return;
    operate();
    struct rsc_bytes response = close_window(ticket);
    for (size_t i = 0; i < expected_count; i++)
        check_operation(response, &expected[i]);
}

/* Node 0 keeps no records, so it sends the others no profile with its operations. */
SCENARIO(operations_from_an_unwatched_node)
{
    rsc_ticket ticket = 0;
    struct rsc_request request =
        addressed(RSC_REQUEST(RSC_MEASURE(RSC_OP_RECORDS), .subject = RSC_SUBJECT_NODE, .node = 1,
                              .window = RSC_WINDOW_UNTIL_ENDED),
                  0, 0);
    if (me == 0)
        OK(rsc_ask(rsc_rt_profiler(rt), &request, &ticket));
    while (me == 1 && rsc_level_get(rsc_rt_profiler(rt), RSC_DOMAIN_OPS) != RSC_LEVEL_TRACE)
        nap();
    meet();
    if (me != 0)
        return;
    EXPECT(rsc_level_get(rsc_rt_profiler(rt), RSC_DOMAIN_OPS), ==, RSC_LEVEL_OFF);
    operate();
    struct rsc_bytes response = close_window(ticket);
    for (size_t i = 0; i < expected_count; i++) {
        if (expected[i].node == 1)
            check_operation(response, &expected[i]);
    }
}

/* ---- Mergers and user events ---- */

struct deferral {
    rsc_event event;
    rsc_event after;
};

TASK(trigger_for_another)
{
    const struct deferral *deferral = task->args.data;
    return (int32_t)rsc_rt_trigger(rt, deferral->event, deferral->after);
}

static rsc_event merger_of(rsc_event first, rsc_event second, rsc_event third)
{
    rsc_event merged;
    OK(rsc_rt_merge(rt, (rsc_event[]){first, second, third}, 3, &merged));
    return merged;
}

/* Compares all but the times, and gives the record. */
static struct rsc_trigger_record check_trigger(struct rsc_bytes response,
                                               struct rsc_trigger_record like)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows_of(response, RSC_TRIGGER_RECORDS); i++)
        count += ROW_OF(response, RSC_TRIGGER_RECORDS, i).event == like.event;
    EXPECT(count, ==, 1);
    struct rsc_trigger_record record =
        ROW_WHERE(response, RSC_TRIGGER_RECORDS, row.event == like.event);
    EXPECT(record.node, ==, like.node);
    EXPECT(record.weight, ==, 1);
    EXPECT(record.cause, ==, like.cause);
    EXPECT(record.caller, ==, like.caller);
    EXPECT(record.is_merger, ==, like.is_merger);
    EXPECT(record.poisoned, ==, like.poisoned);
    EXPECT(record.called_ns, <=, record.triggered_ns);
    return record;
}
#define CHECK_TRIGGER(response, ...) \
    check_trigger(response, (struct rsc_trigger_record){__VA_ARGS__})

SCENARIO(trigger_records)
{
    rsc_ticket ticket = open_window(RECORDS(RSC_TRIGGER_RECORDS), RSC_DOMAIN_OPS);
    if (me != 0)
        return;
    rsc_event early = user_event(), late = user_event(), bad = user_event(), idle = user_event();
    struct deferral remote = {user_event(), late};
    struct deferral spoilt = {user_event(), bad};
    rsc_event merged = merger_of(late, early, RSC_NO_EVENT);
    rsc_event spoilt_merger = merger_of(idle, bad, late);
    rsc_event caller;
    OK(rsc_rt_spawn(rt, cpu_of(1), trigger_for_another, RSC_BYTES(remote), NULL, &caller));
    OK(rsc_rt_wait(rt, caller));
    OK(rsc_rt_trigger(rt, spoilt.event, spoilt.after));

    int64_t between_ns = now_ns();
    OK(rsc_rt_trigger(rt, early, RSC_NO_EVENT));
    OK(rsc_rt_poison(rt, bad));
    EXPECT(rsc_rt_wait(rt, spoilt_merger), ==, RSC_ERR_POISONED);
    EXPECT(rsc_rt_wait(rt, spoilt.event), ==, RSC_ERR_POISONED);
    OK(rsc_rt_trigger(rt, late, early));
    OK(rsc_rt_trigger(rt, idle, RSC_NO_EVENT));
    OK(rsc_rt_wait(rt, merged));
    OK(rsc_rt_wait(rt, remote.event));

    struct rsc_bytes response = close_window(ticket);
    CHECK_TRIGGER(response, .event = early);
    CHECK_TRIGGER(response, .event = late, .cause = early);
    CHECK_TRIGGER(response, .event = bad, .poisoned = true);
    CHECK_TRIGGER(response, .event = spoilt_merger, .cause = bad, .is_merger = true,
                  .poisoned = true);
    CHECK_TRIGGER(response, .event = remote.event, .node = 1, .cause = late, .caller = caller);
    const struct rsc_trigger_record waited[] = {
        CHECK_TRIGGER(response, .event = merged, .cause = late, .is_merger = true),
        CHECK_TRIGGER(response, .event = spoilt.event, .cause = bad, .poisoned = true)};
    for (size_t i = 0; i < COUNT_OF(waited); i++) {
        EXPECT(waited[i].called_ns, <=, between_ns);
        EXPECT(waited[i].triggered_ns, >=, between_ns);
    }
}

/* ---- Generations ---- */

struct arrival {
    struct rsc_rt_barrier barrier;
    rsc_event after;
};

TASK(arrive_for_another)
{
    const struct arrival *arrival = task->args.data;
    return (int32_t)rsc_rt_barrier_arrive(rt, arrival->barrier, 1, arrival->after, RSC_NO_BYTES);
}

static rsc_event arrive_from(uint32_t node, struct arrival arrival)
{
    rsc_event caller;
    OK(rsc_rt_spawn(rt, cpu_of(node), arrive_for_another, RSC_BYTES(arrival), NULL, &caller));
    OK(rsc_rt_wait(rt, caller));
    return caller;
}

static struct rsc_generation_record generation_of(struct rsc_bytes response, rsc_event event)
{
    return ROW_WHERE(response, RSC_GENERATION_RECORDS, row.barrier + row.generation == event);
}

SCENARIO(generation_records)
{
    rsc_ticket ticket = open_window(RECORDS(RSC_GENERATION_RECORDS), RSC_DOMAIN_BARRIER);
    if (me != 0)
        return;
    struct arrival deferred = {.after = user_event()};
    OK(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = 1), &deferred.barrier));
    struct arrival prompt = {.barrier = deferred.barrier};
    OK(rsc_rt_barrier_advance(&prompt.barrier));

    int64_t before_ns = now_ns();
    rsc_event deferring_task = arrive_from(2, deferred);
    int64_t called_ns = now_ns();
    while (now_ns() < called_ns + 20 * MS)
        nap();
    int64_t released_ns = now_ns();
    OK(rsc_rt_trigger(rt, deferred.after, RSC_NO_EVENT));
    OK(rsc_rt_wait(rt, deferred.barrier.event));
    rsc_event prompt_task = arrive_from(1, prompt);
    OK(rsc_rt_wait(rt, prompt.barrier.event));

    struct rsc_bytes response = close_window(ticket);
    int64_t slack_ns = clock_slack_ns();
    struct rsc_generation_record first = generation_of(response, deferred.barrier.event);
    EXPECT(first.last_operation, ==, deferring_task);
    EXPECT(first.last_precondition, ==, deferred.after);
    EXPECT(first.last_called.present, ==, true);
    EXPECT(first.last_called.ns, >=, before_ns - slack_ns);
    EXPECT(first.last_called.ns, <=, called_ns + slack_ns);
    EXPECT(first.last_arrived.ns, >=, released_ns - slack_ns);
    struct rsc_generation_record second = generation_of(response, prompt.barrier.event);
    EXPECT(second.last_operation, ==, prompt_task);
    EXPECT(second.last_called.present, ==, true);
    EXPECT(second.last_called.ns, ==, second.last_arrived.ns);
}
