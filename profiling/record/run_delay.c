#include "profiling/record/run_delay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/counter.h"

void rsci_run_delay_bind(struct rsci_run_delay *delay)
{
    rsci_run_delay_unbind(delay);
    delay->fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    rsci_run_delay_take(delay);
}

void rsci_run_delay_unbind(struct rsci_run_delay *delay)
{
    if (delay->fd >= 0)
        close(delay->fd);
    delay->fd = -1;
}

uint64_t rsci_run_delay_take(struct rsci_run_delay *delay)
{
    if (delay->fd < 0)
        return 0;
    int programs_errno = errno;
    char line[80] = {0}; /* time on a core, time waiting for one, time slices */
    uint64_t before = delay->total_ns;
    const char *waiting = pread(delay->fd, line, sizeof line - 1, 0) > 0 ? strchr(line, ' ') : NULL;
    if (waiting)
        delay->total_ns = strtoull(waiting, NULL, 10);
    errno = programs_errno;
    return rsci_excess(delay->total_ns, before);
}
