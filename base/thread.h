/* Starting threads, and putting them to sleep. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <semaphore.h>

#include <rscope/common.h>

#define RSCI_FOREVER (-1)

/* The thread blocks asynchronous signals, so that the program's own threads go on receiving them.
 * A stack of 0 bytes is the system's default. */
RSC_CHECKED rsc_status rsci_thread_start(const char *name, size_t stack_bytes,
                                         void *(*run)(void *argument), void *argument,
                                         pthread_t *thread);

/* Waits until signalled, or false if CLOCK_MONOTONIC reached the deadline. The condition variable
 * must come from rsci_cond_init(). */
void rsci_cond_init(pthread_cond_t *cond);
bool rsci_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline_ns);

/* The kernel's id of the calling thread. Only the first call asks it. */
uint64_t rsci_os_thread(void);

/* A signal may end it early. */
void rsci_pause(int64_t ns);

void rsci_semaphore_wait(sem_t *semaphore);

/* Wakes one thread, which can wait for a file descriptor at the same time. A ring is never lost. */
struct rsci_doorbell {
    int fd;
};

RSC_CHECKED rsc_status rsci_doorbell_init(struct rsci_doorbell *doorbell);
void rsci_doorbell_fini(struct rsci_doorbell *doorbell);
void rsci_doorbell_ring(const struct rsci_doorbell *doorbell);
/* `also_fd` may be -1, and the timeout RSCI_FOREVER. Returns false if the time ran out. */
bool rsci_doorbell_wait(const struct rsci_doorbell *doorbell, int also_fd, int64_t timeout_ns);

static inline void rsci_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
