#include "network/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/hash.h"

static struct rsci_process_scope own_scope(void)
{
    struct rsci_process_scope scope = {0};
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return scope;
    ssize_t boot_bytes = read(file, scope.boot, sizeof scope.boot);
    close(file);
    struct stat pid_space;
    struct utsname host;
    if (boot_bytes <= 0 || stat("/proc/self/ns/pid", &pid_space) != 0 || uname(&host) != 0)
        return (struct rsci_process_scope){0};
    scope.pid_space = pid_space.st_ino;
    scope.host = rsci_hash(RSCI_HASH_SEED, host.nodename, strlen(host.nodename));
    return scope;
}

struct rsci_process rsci_process_self(void)
{
    return (struct rsci_process){own_scope(), getpid()};
}

bool rsci_processes_are_near(struct rsci_process one, struct rsci_process other)
{
    return one.scope.pid_space != 0 && memcmp(&one.scope, &other.scope, sizeof one.scope) == 0;
}

bool rsci_process_is_gone(struct rsci_process process)
{
    return kill((pid_t)process.id, 0) != 0 && errno == ESRCH;
}
