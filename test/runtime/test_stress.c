/* Several threads build one random graph, and cancel parts of it, while it runs. Whatever the
 * timing, each node's outcome has to follow from those of its inputs. */
#include <pthread.h>

#include "test/runtime/fixture.h"
#include "test/sim/random.h"

enum {
    BUILDERS = 4,
    NODES = 8000,
    REACH = 200, /* inputs are among this many earlier nodes */
    CPUS = 3,
};

enum shape {
    TASK,
    WAITING_TASK,
    FAILING_TASK,
    FILL,
    MERGE,
    USER_EVENT,
    BARRIER,
};

static struct node {
    _Atomic rsc_event event; /* releases the rest; RSC_NO_EVENT until the node is built */
    enum shape shape;
    rsc_event inputs[2];
    struct reply *reply;
    atomic_bool cancelled;
    int runs;
} nodes[NODES];

static atomic_uint next_node;
static rsc_instance canvas; /* a byte for each node */

static int32_t run_node(const struct rsc_rt_task *task)
{
    struct node *node = task->user;
    node->runs++;
    MUST(rsc_rt_test(rt, node->inputs[0]));
    if (node->shape == WAITING_TASK)
        return (int32_t)rsc_rt_wait(rt, node->inputs[1]);
    return node->shape == FAILING_TASK;
}

static struct node *pick_earlier(uint64_t *seed, uint32_t index)
{
    uint64_t back = random_below(seed, REACH);
    return &nodes[index - RSCI_MIN(index, back)];
}

static rsc_event event_of(const struct node *node)
{
    return atomic_load_explicit(&node->event, memory_order_acquire);
}

static rsc_event build_operation(struct node *node, uint64_t *seed)
{
    static const uint32_t status = RSC_OP_STATUS;
    node->reply = expect_reply(RSC_REQUEST(.measurements = &status, .measurement_count = 1));
    const struct rsc_rt_launch *launch =
        WATCHED(node->reply, .after = node->inputs[0], .priority = (int32_t)random_below(seed, 3));
    if (node->shape != FILL)
        return run(cpu((uint32_t)random_below(seed, CPUS)), run_node, node, launch);
    rsc_event finish;
    MUST(rsc_rt_fill(rt, (struct rsc_rt_place){canvas, (uint64_t)(node - nodes)}, 1,
                     (struct rsc_bytes){"\1", 1}, launch, &finish));
    return finish;
}

static rsc_event build(struct node *node, uint64_t *seed)
{
    rsc_event event;
    if (node->shape == MERGE) {
        MUST(rsc_rt_merge(rt, node->inputs, 2, &event));
    } else if (node->shape == USER_EVENT) {
        event = new_event();
        MUST(rsc_rt_trigger(rt, event, node->inputs[0]));
    } else if (node->shape == BARRIER) {
        struct rsc_rt_barrier barrier = new_barrier(2, RSC_RT_BARRIER_PROFILED);
        arrive(barrier, node->inputs[0]);
        arrive(barrier, node->inputs[1]);
        event = barrier.event;
    } else {
        event = build_operation(node, seed);
    }
    return event;
}

static bool has_second_input(enum shape shape)
{
    return shape == WAITING_TASK || shape == MERGE || shape == BARRIER;
}

static void *build_nodes(void *own_seed)
{
    static const enum shape shapes[] = {TASK, TASK, WAITING_TASK, FILL, MERGE, USER_EVENT, BARRIER};
    uint64_t *seed = own_seed;
    for (uint32_t index;
         (index = atomic_fetch_add_explicit(&next_node, 1, memory_order_relaxed)) < NODES;) {
        struct node *node = &nodes[index];
        node->shape = random_below(seed, 100) ? shapes[random_below(seed, RSCI_COUNT_OF(shapes))]
                                              : FAILING_TASK;
        /* Fewer than one input a node, so that poison does not spread to all of them. */
        for (int i = 0; i <= has_second_input(node->shape); i++)
            node->inputs[i] = random_below(seed, 3) ? event_of(pick_earlier(seed, index)) : 0;
        atomic_store_explicit(&node->event, build(node, seed), memory_order_release);

        struct node *victim = pick_earlier(seed, index);
        if (random_below(seed, 20) == 0 && event_of(victim) && victim->reply) {
            victim->cancelled = true;
            MUST(rsc_rt_cancel(rt, event_of(victim)));
        }
    }
    return NULL;
}

/* Returns whether the node's event is clean. */
static bool check(const struct node *node)
{
    bool clean = rsc_rt_wait(rt, node->event) == RSC_OK;
    bool may_start = rsc_rt_wait(rt, node->inputs[0]) == RSC_OK;
    bool may_succeed =
        may_start && rsc_rt_wait(rt, node->inputs[1]) == RSC_OK && node->shape != FAILING_TASK;
    if (!node->reply) {
        ck_assert_int_eq(clean, may_succeed);
        return clean;
    }
    struct rsc_op_status status = ROW_OF(await_reply(node->reply), RSC_OP_STATUS, 0);
    bool withdrawn = node->cancelled && status.error_code == RSC_OP_ERROR_CANCELLED;
    bool started = may_start && !withdrawn;
    int runs = node->shape == FILL ? data_of(canvas)[node - nodes] : node->runs;
    enum rsc_op_result result = !started      ? RSC_OP_CANCELLED
                                : may_succeed ? RSC_OP_SUCCEEDED
                                              : RSC_OP_FAILED;
    ck_assert_msg(runs == started && status.result == result && clean == (started && may_succeed),
                  "node %td ran %d times, with result %u", node - nodes, runs, status.result);
    return clean;
}

static const char *const machines[] = {
    "-ll:cpu 3",
    "-ll:cpu 3 -ll:bgwork 1 -ll:bgspin 0 -prof",
    "-ll:cpu 3 -ll:bgwork 4 -ll:bgslice 1us -ll:bgspin 50us -prof=trace",
};

START_TEST(random_graph_ends_as_its_inputs_dictate)
{
    start_runtime(machines[_i]);
    canvas = new_instance(NODES);
    pthread_t builders[BUILDERS];
    uint64_t seeds[BUILDERS];
    for (int i = 0; i < BUILDERS; i++) {
        seeds[i] = (uint64_t)_i * BUILDERS + (uint64_t)i;
        ck_assert_int_eq(pthread_create(&builders[i], NULL, build_nodes, &seeds[i]), 0);
    }
    for (int i = 0; i < BUILDERS; i++)
        pthread_join(builders[i], NULL);
    int clean = 0;
    for (int i = 0; i < NODES; i++)
        clean += check(&nodes[i]);
    ck_assert_msg(clean > NODES / 10 && clean < NODES, "%d clean nodes prove little", clean);
}
END_TEST

SUITE(rt_stress)
{
    TCase *stress = add_runtime_case(suite, "stress");
    tcase_add_loop_test(stress, random_graph_ends_as_its_inputs_dictate, 0,
                        RSCI_COUNT_OF(machines));
}
