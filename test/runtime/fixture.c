#include "test/runtime/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/thread.h"

rsc_rt *rt;

static uint32_t call_task;
static uint32_t reply_task;
static _Atomic(struct reply *) replies;

struct call {
    rsc_rt_task_fn function;
    void *user;
};

static int32_t make_call(const struct rsc_rt_task *task)
{
    const struct call *call = task->args.data;
    struct rsc_rt_task inner = *task;
    inner.user = call->user;
    return call->function(&inner);
}

static int32_t keep_reply(const struct rsc_rt_task *task)
{
    struct rsc_response_info info;
    MUST(rsc_response_info_get(task->args, &info, sizeof info));
    struct reply *reply;
    memcpy(&reply, info.payload.data, sizeof(void *));
    if (atomic_fetch_add(&reply->count, 1) == 0) {
        void *copy = malloc(task->args.size);
        reply->response =
            (struct rsc_bytes){memcpy(copy, task->args.data, task->args.size), task->args.size};
        sem_post(&reply->arrived);
    }
    return 0;
}

rsc_status try_create_runtime(const char *flags)
{
    char line[256];
    char *words[32] = {0};
    int count = 0;
    snprintf(line, sizeof line, "test%s%s", *flags ? " " : "", flags);
    for (char *rest = line; rest;)
        words[count++] = strsep(&rest, " ");
    return rsc_rt_create(&count, words, &rt);
}

void create_runtime(const char *flags)
{
    MUST(try_create_runtime(flags));
    MUST(rsc_rt_register_task(rt, "call", make_call, NULL, &call_task));
    MUST(rsc_rt_register_task(rt, "reply", keep_reply, NULL, &reply_task));
}

void start_runtime(const char *flags)
{
    create_runtime(flags);
    MUST(rsc_rt_start(rt));
}

void stop_runtime(void)
{
    MUST(rsc_rt_shutdown(rt));
    rt = NULL;
}

static void tear_down(void)
{
    if (rt)
        stop_runtime();
    for (struct reply *reply = atomic_exchange(&replies, NULL), *next; reply; reply = next) {
        next = reply->next;
        if (reply->count != 1)
            ck_abort_msg("a request had %d responses", reply->count);
        free((void *)reply->response.data);
        free(reply);
    }
}

TCase *add_runtime_case(Suite *suite, const char *name)
{
    TCase *added = add_case(suite, name);
    tcase_add_checked_fixture(added, NULL, tear_down);
    return added;
}

rsc_processor cpu(uint32_t index)
{
    return rsc_rt_processor(rt, 0, RSC_PROCESSOR_CPU, index);
}

rsc_processor utility(uint32_t index)
{
    return rsc_rt_processor(rt, 0, RSC_PROCESSOR_UTILITY, index);
}

rsc_event new_event(void)
{
    rsc_event event;
    MUST(rsc_rt_user_event_create(rt, &event));
    return event;
}

void trigger(rsc_event event)
{
    MUST(rsc_rt_trigger(rt, event, RSC_NO_EVENT));
}

rsc_instance new_instance(uint64_t bytes)
{
    rsc_instance instance;
    rsc_event ready;
    MUST(rsc_rt_instance_create(rt, rsc_rt_system_memory(rt, 0), bytes, NULL, &instance, &ready));
    MUST(rsc_rt_wait(rt, ready));
    return instance;
}

unsigned char *data_of(rsc_instance instance)
{
    void *data;
    MUST(rsc_rt_instance_data(rt, instance, &data, NULL));
    return data;
}

struct rsc_rt_barrier new_barrier(uint32_t arrivals, uint32_t flags)
{
    struct rsc_rt_barrier barrier;
    MUST(rsc_rt_barrier_create(rt, &RSC_RT_BARRIER_OPTIONS(.arrivals = arrivals, .flags = flags),
                               &barrier));
    return barrier;
}

struct rsc_rt_barrier generation_after(struct rsc_rt_barrier barrier)
{
    MUST(rsc_rt_barrier_advance(&barrier));
    return barrier;
}

void arrive(struct rsc_rt_barrier barrier, rsc_event after)
{
    MUST(rsc_rt_barrier_arrive(rt, barrier, 1, after, RSC_NO_BYTES));
}

rsc_rt_work *new_work(const char *name, rsc_rt_work_fn function, void *user)
{
    rsc_rt_work *work;
    MUST(rsc_rt_work_create(rt, name, function, user, RSC_RT_ANY_NUMA, &work));
    return work;
}

rsc_event run(rsc_processor processor, rsc_rt_task_fn function, void *user,
              const struct rsc_rt_launch *launch)
{
    struct call call = {function, user};
    rsc_event finish;
    MUST(rsc_rt_spawn(rt, processor, call_task, RSC_BYTES(call), launch, &finish));
    return finish;
}

int32_t do_nothing(const struct rsc_rt_task *task)
{
    (void)task;
    return 0;
}

int32_t count_run(const struct rsc_rt_task *task)
{
    atomic_fetch_add((atomic_int *)task->user, 1);
    return 0;
}

int32_t fail_with(const struct rsc_rt_task *task)
{
    return *(const int32_t *)task->user;
}

int32_t wait_for(const struct rsc_rt_task *task)
{
    return (int32_t)rsc_rt_wait(task->rt, *(const rsc_event *)task->user);
}

void drain(rsc_processor processor)
{
    MUST(rsc_rt_wait(rt, run(processor, do_nothing, NULL, &RSC_RT_LAUNCH(.priority = INT32_MIN))));
}

/* Semaphores, because waiting for an event would give the processor away. */
static struct occupation {
    sem_t begun;
    sem_t over;
} of_processor, of_worker;

__attribute__((constructor)) static void init_occupations(void)
{
    sem_init(&of_processor.begun, 0, 0);
    sem_init(&of_processor.over, 0, 0);
    sem_init(&of_worker.begun, 0, 0);
    sem_init(&of_worker.over, 0, 0);
}

static void stay(struct occupation *occupation)
{
    sem_post(&occupation->begun);
    rsci_semaphore_wait(&occupation->over);
}

static int32_t stay_on_processor(const struct rsc_rt_task *task)
{
    stay(task->user);
    return 0;
}

static uint32_t stay_on_worker(rsc_rt_work *work, void *occupation)
{
    (void)work;
    stay(occupation);
    return RSC_RT_WORK_MOVED;
}

rsc_event occupy_processor(rsc_processor processor)
{
    rsc_event finish = run(processor, stay_on_processor, &of_processor, NULL);
    rsci_semaphore_wait(&of_processor.begun);
    return finish;
}

void free_processor(void)
{
    sem_post(&of_processor.over);
}

void occupy_worker(void)
{
    MUST(rsc_rt_work_activate(new_work("occupant", stay_on_worker, &of_worker)));
    rsci_semaphore_wait(&of_worker.begun);
}

void free_worker(void)
{
    sem_post(&of_worker.over);
}

struct reply *expect_reply(struct rsc_request request)
{
    struct reply *reply = calloc(1, sizeof *reply);
    sem_init(&reply->arrived, 0, 0);
    reply->self = reply;
    reply->request = request;
    reply->request.processor = request.processor ? request.processor : utility(0);
    reply->request.task = reply_task;
    reply->request.payload = (struct rsc_bytes){&reply->self, sizeof(void *)};
    reply->next = atomic_exchange_explicit(&replies, reply, memory_order_relaxed);
    return reply;
}

struct reply *ask(struct rsc_request request)
{
    struct reply *reply = expect_reply(request);
    MUST(rsc_ask(rsc_rt_profiler(rt), &reply->request, NULL));
    return reply;
}

struct rsc_bytes await_reply(struct reply *reply)
{
    if (!rt && reply->count == 0)
        ck_abort_msg("the runtime shut down without running a response");
    rsci_semaphore_wait(&reply->arrived);
    sem_post(&reply->arrived);
    return reply->response;
}

struct rsc_worker_kind worker_kind(const char *name)
{
    struct rsc_bytes response =
        await_reply(ask(RSC_REQUEST(.subject = RSC_SUBJECT_NODE, RSC_MEASURE(RSC_WORKER_KINDS))));
    for (uint32_t i = 0; i < ROWS_OF(response, RSC_WORKER_KINDS); i++) {
        struct rsc_worker_kind row = ROW_OF(response, RSC_WORKER_KINDS, i);
        if (strcmp(row.name, name) == 0)
            return row;
    }
    return (struct rsc_worker_kind){0};
}
