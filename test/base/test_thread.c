#include <signal.h>

#include "base/clock.h"
#include "base/thread.h"
#include "test/support/suite.h"

static void *read_signal_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
    return NULL;
}

START_TEST(our_threads_leave_signals_to_the_program)
{
    sigset_t mask;
    pthread_t thread;
    ck_assert_ok(
        rsci_thread_start("a name too long for the kernel", 0, read_signal_mask, &mask, &thread));
    pthread_join(thread, NULL);
    ck_assert(sigismember(&mask, SIGTERM) && !sigismember(&mask, SIGSEGV));
    read_signal_mask(&mask);
    ck_assert(!sigismember(&mask, SIGTERM));
}

START_TEST(a_doorbell_keeps_a_ring_for_one_wait)
{
    struct rsci_doorbell bell;
    struct rsci_doorbell other;
    ck_assert_ok(rsci_doorbell_init(&bell));
    ck_assert_ok(rsci_doorbell_init(&other));
    rsci_doorbell_ring(&bell);
    rsci_doorbell_ring(&bell);
    ck_assert(rsci_doorbell_wait(&bell, -1, RSCI_FOREVER));
    ck_assert(!rsci_doorbell_wait(&bell, other.fd, 0));
    rsci_doorbell_ring(&other);
    ck_assert(rsci_doorbell_wait(&bell, other.fd, RSCI_FOREVER));
    rsci_doorbell_fini(&bell);
    rsci_doorbell_fini(&other);
}

START_TEST(the_cheap_clock_keeps_pace_with_the_systems)
{
    struct rsci_clock clock;
    rsci_clock_init(&clock, NULL, NULL);
    int64_t before_first = rsci_monotonic_ns();
    uint64_t first = rsci_clock_now(&clock);
    int64_t after_first = rsci_monotonic_ns();
    int64_t before_second = after_first;
    while (before_second < after_first + 10 * RSCI_MS)
        before_second = rsci_monotonic_ns();
    int64_t elapsed_ns = (int64_t)(rsci_clock_now(&clock) - first);
    ck_assert_int_le(elapsed_ns, (rsci_monotonic_ns() - before_first) * 101 / 100);
    ck_assert_int_ge(elapsed_ns, (before_second - after_first) * 99 / 100);
}

SUITE(thread)
{
    TCase *tests = add_case(suite, "thread");
    tcase_add_test(tests, our_threads_leave_signals_to_the_program);
    tcase_add_test(tests, a_doorbell_keeps_a_ring_for_one_wait);
    tcase_add_test(tests, the_cheap_clock_keeps_pace_with_the_systems);
}
