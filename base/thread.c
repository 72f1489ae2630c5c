#include "base/thread.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/status.h"

rsc_status rsci_thread_start(const char *name, size_t stack_bytes, void *(*run)(void *argument),
                             void *argument, pthread_t *thread)
{
    /* Faults, and the timers of sampling profilers, have to reach the thread that they concern. */
    static const int unblocked[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                    SIGTRAP, SIGABRT, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < RSCI_COUNT_OF(unblocked); i++)
        sigdelset(&blocked, unblocked[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot start the thread '%s': %s", name, strerror(error));

    char kernel_name[16];
    snprintf(kernel_name, sizeof kernel_name, "%s", name);
    pthread_setname_np(*thread, kernel_name);
    return RSC_OK;
}

void rsci_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool rsci_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline_ns)
{
    struct timespec deadline = rsci_timespec(deadline_ns);
    return pthread_cond_timedwait(cond, mutex, &deadline) != ETIMEDOUT;
}

uint64_t rsci_os_thread(void)
{
    static _Thread_local pid_t id;
    if (id == 0)
        id = gettid();
    return (uint64_t)id;
}

void rsci_pause(int64_t ns)
{
    struct timespec length = rsci_timespec(ns);
    nanosleep(&length, NULL);
}

void rsci_semaphore_wait(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

rsc_status rsci_doorbell_init(struct rsci_doorbell *doorbell)
{
    doorbell->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell->fd < 0)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot make an eventfd: %s", strerror(errno));
    return RSC_OK;
}

void rsci_doorbell_fini(struct rsci_doorbell *doorbell)
{
    if (doorbell->fd >= 0)
        close(doorbell->fd);
    doorbell->fd = -1;
}

void rsci_doorbell_ring(const struct rsci_doorbell *doorbell)
{
    eventfd_write(doorbell->fd, 1);
}

bool rsci_doorbell_wait(const struct rsci_doorbell *doorbell, int also_fd, int64_t timeout_ns)
{
    struct pollfd watched[] = {{.fd = doorbell->fd, .events = POLLIN},
                               {.fd = also_fd, .events = POLLIN}};
    struct timespec timeout = rsci_timespec(timeout_ns);
    int ready = ppoll(watched, RSCI_COUNT_OF(watched), timeout_ns < 0 ? NULL : &timeout, NULL);
    eventfd_t rings;
    if (ready > 0 && watched[0].revents)
        eventfd_read(doorbell->fd, &rings);
    return ready != 0;
}
