#include "profiling/record/run_delay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/counter.h"
#include "base/thread.h"

static void forget(struct rsci_thread_delay *thread)
{
    if (thread->os_thread)
        close(thread->fd);
    thread->os_thread = 0;
}

/* Moves the calling thread's place to the front, or else frees the place there. */
static struct rsci_thread_delay *place_of(struct rsci_run_delay *delay, uint64_t os_thread)
{
    struct rsci_thread_delay *threads = delay->threads;
    size_t index = 0;
    while (index + 1 < RSCI_REMEMBERED_THREADS && threads[index].os_thread != os_thread)
        index++;
    struct rsci_thread_delay found = threads[index];
    memmove(threads + 1, threads, index * sizeof *threads);
    threads[0] = found;
    if (found.os_thread != os_thread)
        forget(threads);
    return threads;
}

static uint64_t take(struct rsci_run_delay *delay)
{
    struct rsci_thread_delay *thread = place_of(delay, rsci_os_thread());
    bool is_new = thread->os_thread == 0;
    if (is_new) {
        thread->fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
        if (thread->fd < 0)
            return 0;
        thread->os_thread = rsci_os_thread();
    }
    char line[80] = {0}; /* time on a core, time waiting for one, time slices */
    const char *waiting =
        pread(thread->fd, line, sizeof line - 1, 0) > 0 ? strchr(line, ' ') : NULL;
    if (!waiting) {
        forget(thread); /* its number may once have been another thread's */
        return 0;
    }
    uint64_t before = thread->total_ns;
    thread->total_ns = strtoull(waiting, NULL, 10);
    return is_new ? 0 : rsci_excess(thread->total_ns, before);
}

uint64_t rsci_run_delay_take(struct rsci_run_delay *delay)
{
    if (!delay->is_bound)
        return 0;
    int programs_errno = errno;
    uint64_t growth_ns = take(delay);
    errno = programs_errno;
    return growth_ns;
}

bool rsci_run_delay_bind(struct rsci_run_delay *delay)
{
    delay->is_bound = true;
    rsci_run_delay_take(delay);
    delay->is_bound = delay->threads[0].os_thread != 0;
    return delay->is_bound;
}

void rsci_run_delay_unbind(struct rsci_run_delay *delay)
{
    for (size_t i = 0; i < RSCI_REMEMBERED_THREADS; i++)
        forget(&delay->threads[i]);
    delay->is_bound = false;
}
