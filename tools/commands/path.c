#include "tools/view/path.h"
#include "tools/commands/command.h"

static rsc_status print(struct rsci_run *run, const struct rsci_arguments *arguments,
                        const void *context)
{
    (void)context;
    struct rsci_path found;
    rsc_status status = rsci_path_init(&found, run);
    if (status == RSC_OK)
        (arguments->as_json ? rsci_print_path_json : rsci_print_path)(&found);
    rsci_path_fini(&found);
    return status;
}

static enum rsci_exit_status path(const struct rsci_arguments *arguments)
{
    return rsci_with_runs(arguments, print, NULL);
}

const struct rsci_command rsci_path_command = {
    "path",
    "the critical path of a run at -prof=trace, by kind and node",
    {.runs = 1},
    path,
};
