#include "tools/view/dump.h"
#include "base/status.h"
#include "tools/commands/command.h"
#include "tools/load/timeline.h"

static rsc_status print(struct rsci_run *runs, const struct rsci_arguments *arguments,
                        const void *context)
{
    (void)context;
    RSCI_TRY(rsci_timeline_check(runs, arguments->path_count));
    rsci_print_dump(runs, arguments->path_count, arguments->as_json);
    return RSC_OK;
}

static enum rsci_exit_status dump(const struct rsci_arguments *arguments)
{
    return rsci_with_runs(arguments, print, NULL);
}

const struct rsci_command rsci_dump_command = {
    "dump",
    "every record of all nodes, and of several programs, in order of time",
    {.runs = 1, .more_runs = true},
    dump,
};
