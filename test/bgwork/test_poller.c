/* A pool with a stand-in for the network. See Note [Who watches the network]. */
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bgwork/worker.h"
#include "test/runtime/fixture.h"

enum {
    ROUNDS = 2000
};

static rsc_profiler *profiler;
static struct rsci_pool *pool;
static struct rsci_poller poller;

/* As in UCX, a message makes the descriptor readable only while it is armed. */
static atomic_bool pending;
static atomic_bool armed;
static atomic_bool refuses_arming;
static _Atomic(struct rsci_work *) handler; /* what the next message activates */
static sem_t received;

static bool receive(struct rsci_poller *self)
{
    (void)self;
    if (!atomic_exchange(&pending, false))
        return false;
    struct rsci_work *work = atomic_exchange(&handler, NULL);
    if (work)
        rsci_work_activate(pool, work);
    else
        sem_post(&received);
    return true;
}

static bool arm(struct rsci_poller *self)
{
    eventfd_read(self->fd, &(eventfd_t){0});
    armed = !refuses_arming;
    return !pending && !refuses_arming;
}

static void send_message(void)
{
    pending = true;
    if (atomic_exchange(&armed, false))
        eventfd_write(poller.fd, 1);
}

static void deliver_message(void)
{
    send_message();
    rsci_semaphore_wait(&received);
}

static void start_pool(uint64_t workers)
{
    rsc_options *options;
    struct rsc_host host = {.size = sizeof host, .nodes = 1, .recorders = (uint32_t)workers};
    MUST(rsc_options_parse(NULL, NULL, &options));
    MUST(rsc_profiler_create(&host, options, &profiler));
    rsc_options_destroy(options);
    sem_init(&received, 0, 0);
    poller = (struct rsci_poller){.poll = receive, .arm = arm, .fd = eventfd(0, EFD_NONBLOCK)};
    MUST(rsc_kind_register(profiler, RSC_KIND_WORK, "polls", RSC_NO_KIND, &poller.kind));
    MUST(rsci_pool_create(&(struct rsci_pool_options){.workers = workers}, 0, &pool));
    MUST(rsci_pool_start(pool, profiler, &poller));
}

static void stop_pool(void)
{
    rsci_pool_stop(pool);
    rsc_profiler_destroy(profiler);
    rsci_pool_destroy(pool);
    close(poller.fd);
}

static sem_t delivered;

static unsigned deliver_from_item(struct rsci_work *work, const struct rsci_slice *slice)
{
    (void)work, (void)slice;
    deliver_message();
    sem_post(&delivered);
    return RSCI_WORK_MOVED;
}

/* Until one worker watches and the others sleep with no timeout. */
static void await_deep_sleep(void)
{
    for (bool asleep = false; !asleep; sched_yield()) {
        pthread_mutex_lock(&pool->lock);
        asleep = pool->watcher && !pool->standby && pool->searching + pool->running == 0;
        pthread_mutex_unlock(&pool->lock);
    }
}

/* A missed wake-up costs the watcher's whole timeout, so a pool that misses them times out. */
START_TEST(idle_pool_sees_every_message)
{
    start_pool(1 + (uint64_t)_i);
    for (int i = 0; i < ROUNDS; i++)
        deliver_message();
}
END_TEST

START_TEST(message_is_seen_while_the_watcher_is_stuck_in_a_handler)
{
    start_pool(2 + (uint64_t)_i);
    sem_init(&delivered, 0, 0);
    static struct rsci_work stuck = {.run = deliver_from_item, .numa_domain = RSCI_ANY_NUMA};
    stuck.kind = poller.kind;
    for (int i = 0; i < ROUNDS / 10; i++) {
        if (i % 4 == 0)
            await_deep_sleep();
        handler = &stuck;
        send_message();
        rsci_semaphore_wait(&delivered);
    }
}
END_TEST

START_TEST(poke_brings_polling_although_the_descriptor_is_quiet)
{
    start_pool(1 + (uint64_t)_i);
    for (int i = 0; i < ROUNDS; i++) {
        refuses_arming = true;
        rsci_pool_poke(pool);
        pending = true;
        rsci_semaphore_wait(&received);
        refuses_arming = false;
        deliver_message();
    }
}
END_TEST

static sem_t begun;

static unsigned stay_until_delivered(struct rsci_work *work, const struct rsci_slice *slice)
{
    (void)work, (void)slice;
    sem_post(&begun);
    rsci_semaphore_wait(&delivered);
    return RSCI_WORK_MOVED;
}

START_TEST(poller_is_neglected_only_while_every_worker_is_in_an_item)
{
    start_pool(2);
    sem_init(&begun, 0, 0);
    sem_init(&delivered, 0, 0);
    static struct rsci_work items[2];
    int64_t before_ns = 0;
    for (int i = 0; i < 2; i++) {
        deliver_message();
        items[i] = (struct rsci_work){
            .run = stay_until_delivered, .kind = poller.kind, .numa_domain = RSCI_ANY_NUMA};
        before_ns = rsci_monotonic_ns();
        rsci_work_activate(pool, &items[i]);
        rsci_semaphore_wait(&begun);
    }
    int64_t stuck_ns = rsci_monotonic_ns();
    send_message();
    int64_t freeing_ns = rsci_monotonic_ns();
    sem_post(&delivered);
    rsci_semaphore_wait(&received);
    int64_t neglected_ns = (int64_t)rsci_counter_get(&poller.neglected_ns);
    ck_assert_int_ge(neglected_ns, freeing_ns - stuck_ns);
    ck_assert_int_le(neglected_ns, rsci_monotonic_ns() - before_ns);
    sem_post(&delivered);
}
END_TEST

SUITE(bgwork_poller)
{
    TCase *polling = add_case(suite, "polling");
    tcase_add_checked_fixture(polling, NULL, stop_pool);
    tcase_add_loop_test(polling, idle_pool_sees_every_message, 0, 3);
    tcase_add_loop_test(polling, message_is_seen_while_the_watcher_is_stuck_in_a_handler, 0, 2);
    tcase_add_test(polling, poller_is_neglected_only_while_every_worker_is_in_an_item);
    tcase_add_loop_test(polling, poke_brings_polling_although_the_descriptor_is_quiet, 0, 2);
}
