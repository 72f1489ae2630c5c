#include "profiling/monitor/metadata.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

/* As the process was started, with the flags that have since been taken out of argv. */
static void read_command_line(char *line, size_t size)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t length = file ? fread(line, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    line[length] = 0;
    for (size_t i = 0; i + 1 < length; i++) {
        if (line[i] == 0)
            line[i] = ' ';
    }
}

void rsci_metadata_init(struct rsci_metadata *metadata, uint64_t now)
{
    metadata->started_unix_ns = rsci_system_time_ns(CLOCK_REALTIME) - (int64_t)now;
    metadata->program = program_invocation_short_name;
    read_command_line(metadata->command, sizeof metadata->command);
    gethostname(metadata->host, sizeof metadata->host - 1);
}
