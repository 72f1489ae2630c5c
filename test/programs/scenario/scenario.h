/* A job that checks itself: `scenario NAME [FLAGS]` runs the function of that name on the main
 * thread of every node, and each node that gets through says so. */
#ifndef TEST_PROGRAMS_SCENARIO_SCENARIO_H
#define TEST_PROGRAMS_SCENARIO_SCENARIO_H

#include <rscope/runtime.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define MS ((int64_t)1000000)
#define MOST_NODES 16
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern rsc_rt *rt;
extern uint32_t me;
extern uint32_t nodes;

/* A scenario that looks at what the shutdown does calls this itself. */
void shut_down(void);

/* ---- Definitions. The name of a task, message or reduction becomes a variable with its id. ----
 */

struct definition {
    const char *name;
    uint32_t *id;
    void (*scenario)(void);
    rsc_rt_task_fn task;
    rsc_rt_handler_fn handler;
    rsc_rt_reduce_fn reduction; /* of uint64_t */
};
void define(struct definition definition);

#define DEFINE(label, ...)                                        \
    __attribute__((constructor)) static void define_##label(void) \
    {                                                             \
        define((struct definition){.name = #label, __VA_ARGS__}); \
    }
#define SCENARIO(label)                    \
    static void run_##label(void);         \
    DEFINE(label, .scenario = run_##label) \
    static void run_##label(void)
#define TASK(label)                                             \
    static uint32_t label;                                      \
    static int32_t run_##label(const struct rsc_rt_task *task); \
    DEFINE(label, .id = &label, .task = run_##label)            \
    static int32_t run_##label(const struct rsc_rt_task *task)
#define MESSAGE(label)                                             \
    static uint32_t label;                                         \
    static void run_##label(const struct rsc_rt_message *message); \
    DEFINE(label, .id = &label, .handler = run_##label)            \
    static void run_##label(const struct rsc_rt_message *message)
#define REDUCTION(label)                                     \
    static uint32_t label;                                   \
    static void run_##label(void *total, const void *value); \
    DEFINE(label, .id = &label, .reduction = run_##label)    \
    static void run_##label(void *total, const void *value)

/* ---- Checks. One that fails ends the node, and so the job. ---- */

_Noreturn void fail(const char *file, int line, const char *claim, int64_t left, int64_t right);

#define EXPECT(left, relation, right)                                                        \
    do {                                                                                     \
        int64_t left_side = (int64_t)(left);                                                 \
        int64_t right_side = (int64_t)(right);                                               \
        if (!(left_side relation right_side))                                                \
            fail(__FILE__, __LINE__, #left " " #relation " " #right, left_side, right_side); \
    } while (0)
#define OK(call) EXPECT(call, ==, RSC_OK)

/* ---- Shorthands ---- */

static inline rsc_processor cpu_of(uint32_t node)
{
    return rsc_rt_processor(rt, node, RSC_PROCESSOR_CPU, 0);
}

static inline rsc_processor utility_of(uint32_t node)
{
    return rsc_rt_processor(rt, node, RSC_PROCESSOR_UTILITY, 0);
}

static inline int64_t now_ns(void)
{
    return rsc_job_time_ns(rsc_rt_profiler(rt));
}

static inline struct rsc_rt_place at(rsc_instance instance, uint64_t offset)
{
    return (struct rsc_rt_place){instance, offset};
}

/* Waits until it is there. */
static inline rsc_instance new_instance(uint32_t node, uint64_t bytes)
{
    rsc_instance instance;
    rsc_event ready;
    OK(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, node), bytes, NULL, &instance, &ready));
    OK(rsc_rt_wait(rt, ready));
    return instance;
}

static inline rsc_event user_event(void)
{
    rsc_event event;
    OK(rsc_rt_user_event_create(rt, &event));
    return event;
}

#endif
