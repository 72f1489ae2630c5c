/* Threads in known places, in a host of one node. It ends when the file "stop" appears, and fails
 * if any of them was disturbed. */
#include <poll.h>
#include <pthread.h>
#include <rscope/host.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLACE __attribute__((noinline)) static

static atomic_bool stopping;
static atomic_int disturbances;
static sem_t release;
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
    disturbed_if(false);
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

PLACE void *poller(void *unused)
{
    disturbed_if(poll(&(struct pollfd){stop_pipe[0], POLLIN, 0}, 1, -1) != 1);
    return unused;
}

PLACE void *waiter(void *unused)
{
    disturbed_if(sem_wait(&release) != 0);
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
    sem_init(&release, 0, 0);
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
    disturbed_if(write(stop_pipe[1], "", 1) != 1 || sem_post(&release) || sem_post(&release));
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++)
        pthread_join(threads[i], NULL);
    disturbed_if(signal(SIGPROF, SIG_DFL) != handler);
    return atomic_load(&disturbances);
}
