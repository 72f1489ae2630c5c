#include "tools/html/page_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/status.h"
#include "tools/html/values.h"
#include "tools/load/memory.h"

/* Without a '<', no name can end the element that holds the data, or open a comment in it. */
static int put_data(const char *bytes, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(bytes[i], file);
    }
    return 0;
}

/* These set errno if they fail. */
static bool write_to(const char *path, const char *mode, const json_t *data)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return false;
    fputs((const char *)rsci_page_head, file);
    json_dump_callback(data, put_data, file,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(RSCI_HTML_DIGITS));
    fputs((const char *)rsci_page_tail, file);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

static bool replace(const char *path, const struct stat *old, const json_t *data)
{
    char *draft;
    if (asprintf(&draft, "%s.%d.tmp", path, (int)getpid()) < 0)
        rsci_out_of_memory();
    unlink(draft);
    bool replaced = write_to(draft, "wxe", data) &&
                    (!old || chmod(draft, old->st_mode & ACCESSPERMS) == 0) &&
                    rename(draft, path) == 0;
    int error = errno;
    if (!replaced)
        unlink(draft);
    free(draft);
    errno = error;
    return replaced;
}

rsc_status rsci_page_file_write(const char *path, const json_t *data)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    char *target = realpath(path, NULL); /* a symbolic link stays one */
    bool written = exists && !S_ISREG(old.st_mode)
                       ? write_to(path, "we", data)
                       : replace(target ? target : path, exists ? &old : NULL, data);
    if (!written)
        rsci_warn("cannot write %s: %s", path, strerror(errno));
    free(target);
    return written ? RSC_OK : RSC_ERR_SYSTEM;
}
