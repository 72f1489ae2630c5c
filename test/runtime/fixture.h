/* The real runtime, alone in the test's process. */
#ifndef TEST_RUNTIME_FIXTURE_H
#define TEST_RUNTIME_FIXTURE_H

#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

#include <rscope/runtime.h>

#include "base/clock.h"
#include "base/macros.h"
#include "test/sim/responses.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

/* Unlike Check's assertions it does no I/O when it passes, so it is cheap and hides no race. */
#define EXPECT(call, expected)                                        \
    do {                                                              \
        rsc_status returned = (call);                                 \
        if (returned != (expected))                                   \
            ck_abort_msg("%s: %s", #call, rsc_status_text(returned)); \
    } while (0)
#define MUST(call) EXPECT(call, RSC_OK)

/* ---- Life cycle. `flags` are words with spaces between them. ---- */

extern rsc_rt *rt;

/* After each test it shuts the runtime down, and checks that each request had one response. */
TCase *add_runtime_case(Suite *suite, const char *name);

rsc_status try_create_runtime(const char *flags);
void create_runtime(const char *flags);
void start_runtime(const char *flags); /* creates it too */
void stop_runtime(void);

/* ---- Shorthands that must succeed ---- */

rsc_processor cpu(uint32_t index);
rsc_processor utility(uint32_t index);
rsc_event new_event(void);
void trigger(rsc_event event);
rsc_instance new_instance(uint64_t bytes);
unsigned char *data_of(rsc_instance instance);
struct rsc_rt_barrier new_barrier(uint32_t arrivals, uint32_t flags);
struct rsc_rt_barrier generation_after(struct rsc_rt_barrier barrier);
void arrive(struct rsc_rt_barrier barrier, rsc_event after);
rsc_rt_work *new_work(const char *name, rsc_rt_work_fn function, void *user);

/* Runs any function as a task, with `user` as its user pointer. */
rsc_event run(rsc_processor processor, rsc_rt_task_fn function, void *user,
              const struct rsc_rt_launch *launch);

int32_t do_nothing(const struct rsc_rt_task *task);
int32_t count_run(const struct rsc_rt_task *task); /* user: an atomic_int */
int32_t fail_with(const struct rsc_rt_task *task); /* user: the int32_t to return */
int32_t wait_for(const struct rsc_rt_task *task);  /* user: an rsc_event; returns the status */

/* Returns once the processor has nothing left to run. Its tasks may be blocked. */
void drain(rsc_processor processor);

/* ---- Keeping a processor or a worker to oneself. One of each at a time. ---- */

rsc_event occupy_processor(rsc_processor processor); /* gives the finish event of its occupant */
void free_processor(void);
void occupy_worker(void);
void free_worker(void);

/* ---- Requests ---- */

struct reply {
    struct rsc_request request;
    atomic_int count;
    struct rsc_bytes response;
    sem_t arrived;
    struct reply *self; /* the payload */
    struct reply *next;
};

/* Gives the request a destination: utility processor 0, unless it names another. */
struct reply *expect_reply(struct rsc_request request);
struct reply *ask(struct rsc_request request);
/* Also works after the shutdown. The bytes last until the test ends. */
struct rsc_bytes await_reply(struct reply *reply);

#define WATCH(...) expect_reply(RSC_REQUEST(RSC_MEASURE(__VA_ARGS__)))
#define WATCHED(reply, ...) \
    (&RSC_RT_LAUNCH(.requests = &(reply)->request, .request_count = 1, __VA_ARGS__))

#define ck_assert_ended(reply, expected_result, expected_code)                     \
    do {                                                                           \
        struct rsc_op_status ended = ROW_OF(await_reply(reply), RSC_OP_STATUS, 0); \
        ck_assert_uint_eq(ended.result, expected_result);                          \
        ck_assert_int_eq(ended.error_code, expected_code);                         \
    } while (0)

/* Needs -prof. All zero if the workers have done no such work so far. */
struct rsc_worker_kind worker_kind(const char *name);

#endif
