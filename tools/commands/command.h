/* What the commands of rscope have in common. Each is one file here, and one row in main.c. */
#ifndef TOOLS_COMMANDS_COMMAND_H
#define TOOLS_COMMANDS_COMMAND_H

#include "tools/commands/arguments.h"
#include "tools/load/run.h"

enum rsci_exit_status {
    RSCI_DONE = 0,
    RSCI_NOTHING_USABLE = 1,
    RSCI_BAD_USAGE = 2,
    RSCI_OVER_THRESHOLD = 3
};

struct rsci_command {
    const char *name;
    const char *help;
    struct rsci_syntax syntax;
    enum rsci_exit_status (*run)(const struct rsci_arguments *arguments);
};

extern const struct rsci_command rsci_report_command, rsci_path_command, rsci_diff_command,
    rsci_dump_command, rsci_top_command, rsci_why_command, rsci_set_command, rsci_export_command,
    rsci_view_command, rsci_run_command;

enum rsci_exit_status rsci_exit_status_of(rsc_status status);

/* Opens the runs that the arguments name, lets `use` print its result, and lists their damage. */
typedef rsc_status (*rsci_runs_user)(struct rsci_run *runs, const struct rsci_arguments *arguments,
                                     const void *context);
enum rsci_exit_status rsci_with_runs(const struct rsci_arguments *arguments, rsci_runs_user use,
                                     const void *context);

#endif
