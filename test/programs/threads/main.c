/* Threads in known places, in a host of one node. It ends when the file "stop" appears, and fails
 * if any of them was disturbed. */
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <rscope/host.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define AFTER_THE_CALL() __asm__ volatile("") /* so that the caller keeps its frame */
#define PLACE __attribute__((noinline)) static

static atomic_bool stopping;
static atomic_int disturbances;
static atomic_int released;
static void *_Atomic last_frame;
static int stop_pipe[2];

static void disturbed_if(bool condition)
{
    atomic_fetch_add(&disturbances, condition);
}

PLACE void spin(void)
{
    while (!atomic_load(&stopping))
        continue;
}

PLACE void *spinner(void *unused)
{
    spin();
    AFTER_THE_CALL();
    return unused;
}

PLACE void *deaf_spinner(void *unused)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    spin();
    pthread_sigmask(SIG_SETMASK, &before, NULL); /* a signal left pending would end the process */
    return unused;
}

/* These two need their frame pointer, and syscall() does not save it. */
PLACE void *poller(void *unused)
{
    struct pollfd stop = {stop_pipe[0], POLLIN, 0};
    atomic_store(&last_frame, __builtin_frame_address(0));
    disturbed_if(syscall(SYS_ppoll, &stop, 1, NULL, NULL, 0) != 1);
    return unused;
}

PLACE void wait_for_release(void)
{
    atomic_store(&last_frame, __builtin_frame_address(0));
    while (!atomic_load(&released))
        disturbed_if(syscall(SYS_futex, &released, FUTEX_WAIT, 0, NULL) != 0 && errno == EINTR);
}

PLACE void *waiter(void *unused)
{
    wait_for_release();
    AFTER_THE_CALL();
    return unused;
}

static void count_signal(int number)
{
    disturbed_if(number == SIGPROF);
}

static rsc_profiler *start_profiler(int *argc, char **argv)
{
    struct rsc_host host = {.size = sizeof host, .nodes = 1, .run_id = (uint64_t)getpid()};
    rsc_options *options;
    rsc_profiler *profiler;
    if (rsc_options_parse(argc, argv, &options) != RSC_OK ||
        rsc_profiler_create(&host, options, &profiler) != RSC_OK ||
        rsc_profiler_start(profiler) != RSC_OK)
        exit(EXIT_FAILURE);
    rsc_options_destroy(options);
    return profiler;
}

int main(int argc, char **argv)
{
    rsc_profiler *profiler = start_profiler(&argc, argv);
    void (*handler)(int) = argc > 1 && strcmp(argv[1], "handles") == 0 ? count_signal : SIG_DFL;
    signal(SIGPROF, handler);
    disturbed_if(pipe(stop_pipe) != 0);
    void *(*const bodies[])(void *) = {spinner, deaf_spinner, poller, waiter, waiter};
    pthread_t threads[sizeof bodies / sizeof *bodies];
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        pthread_create(&threads[i], NULL, bodies[i], NULL);
    pthread_setname_np(threads[2], "\033[2Jpoller");
    puts("running");
    fflush(stdout);
    while (access("stop", F_OK) != 0) {
        if (unlink("dump") == 0)
            disturbed_if(rsc_dump(profiler) != RSC_OK);
        usleep(10000);
    }
    rsc_profiler_destroy(profiler);
    atomic_store(&stopping, true);
    disturbed_if(write(stop_pipe[1], "", 1) != 1);
    atomic_store(&released, 1);
    syscall(SYS_futex, &released, FUTEX_WAKE, INT_MAX);
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        pthread_join(threads[i], NULL);
    disturbed_if(signal(SIGPROF, SIG_DFL) != handler);
    return atomic_load(&disturbances);
}
