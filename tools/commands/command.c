#include "tools/commands/command.h"

#include <stdio.h>
#include <stdlib.h>

enum rsci_exit_status rsci_exit_status_of(rsc_status status)
{
    return status == RSC_OK             ? RSCI_DONE
           : status == RSC_ERR_ARGUMENT ? RSCI_BAD_USAGE
                                        : RSCI_NOTHING_USABLE;
}

enum rsci_exit_status rsci_with_runs(const struct rsci_arguments *arguments, rsci_runs_user use,
                                     const void *context)
{
    struct rsci_run *runs = rsci_allocate(arguments->path_count * sizeof *runs);
    size_t opened = 0;
    rsc_status status = RSC_OK;
    for (; status == RSC_OK && opened < arguments->path_count; opened++)
        status = rsci_run_init(&runs[opened], arguments->paths[opened], arguments->runs[opened]);
    bool all_opened = status == RSC_OK;
    if (all_opened)
        status = use(runs, arguments, context);
    /* After the result, where a reader of a terminal will still see it. */
    fflush(stdout);
    for (size_t i = 0; i < opened; i++) {
        if (all_opened)
            rsci_damage_warn(&runs[i].damage);
        rsci_run_fini(&runs[i]);
    }
    free(runs);
    return rsci_exit_status_of(status);
}
