#include "tools/html/growth.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/load/log_file.h"
#include "tools/load/memory.h"

/* Opening a file, unlike stat(), makes a network file system ask its server. */
static void add_file(struct rsci_growth_mark *mark, const char *path)
{
    struct rsci_log_file file;
    if (!rsci_log_file_open(&file, path, NULL))
        return;
    mark->bytes += file.size;
    mark->modified_unix_ns = RSCI_MAX(mark->modified_unix_ns, file.modified_unix_ns);
    rsci_log_file_close(&file);
}

static bool is_log_of(const char *name, const char *run_id)
{
    const char *suffix = strrchr(name, '.');
    return strncmp(name, run_id, strlen(run_id)) == 0 && suffix &&
           strcmp(suffix, RSCI_LOG_SUFFIX) == 0;
}

struct rsci_growth_mark rsci_growth_mark_of(const char *path, const char *run_id)
{
    struct rsci_growth_mark mark = {0};
    DIR *directory = opendir(path);
    if (!directory) {
        add_file(&mark, path);
        return mark;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (!is_log_of(entry->d_name, run_id))
            continue;
        char *log;
        if (asprintf(&log, "%s/%s", path, entry->d_name) < 0)
            rsci_out_of_memory();
        add_file(&mark, log);
        free(log);
    }
    closedir(directory);
    return mark;
}
