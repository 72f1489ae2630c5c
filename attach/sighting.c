#include "attach/sighting.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sighting.h"
#include "base/status.h"

/* NULL if the program has closed it, and perhaps put a file of its own there. */
static const char *marker(void)
{
    static const char expected[] = "/memfd:" RSCI_SIGHTING_NAME;
    const char *path = getenv(RSCI_SIGHTING_VARIABLE);
    char found[sizeof expected - 1];
    bool is_ours = path && readlink(path, found, sizeof found) == sizeof found &&
                   memcmp(found, expected, sizeof found) == 0;
    return is_ours ? path : NULL;
}

void rsci_sighting_note(void)
{
    const char *path = marker();
    if (path && truncate(path, 1) != 0)
        rsci_warn("cannot tell rscope run that Realm was seen: %s", strerror(errno));
}

__attribute__((destructor)) static void warn_if_unseen(void)
{
    char own[sizeof "/proc/2147483647/fd/"];
    int length = snprintf(own, sizeof own, RSCI_SIGHTING_DIRECTORY, getpid());
    const char *path = marker();
    struct stat status;
    if (path && strncmp(path, own, (size_t)length) == 0 && stat(path, &status) == 0 &&
        status.st_size == 0)
        rsci_warn("no Realm started in %s, so nothing was profiled. If it is linked statically, as "
                  "Legion is by default, link it with `pkg-config --libs rscope-wrap`. With a "
                  "launcher, put rscope run after mpirun or srun.",
                  program_invocation_short_name);
}
