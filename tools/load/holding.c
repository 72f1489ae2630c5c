#include "tools/load/holding.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPARE_DESCRIPTORS = 32 /* the lowest, which are left for all other uses */
};

static bool raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

struct rsci_held_file rsci_hold(const struct rsci_log_file *file)
{
    struct rsci_held_file held = {fcntl(file->fd, F_DUPFD_CLOEXEC, SPARE_DESCRIPTORS), ""};
    if (held.fd < 0 && raise_descriptor_limit())
        held.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, SPARE_DESCRIPTORS);
    if (held.fd < 0)
        return (struct rsci_held_file){0};
    snprintf(held.path, sizeof held.path, "/proc/self/fd/%d", held.fd);
    if (access(held.path, R_OK) != 0)
        rsci_let_go(&held);
    return held;
}

void rsci_let_go(struct rsci_held_file *held)
{
    if (*held->path)
        close(held->fd);
    *held = (struct rsci_held_file){0};
}
