/* What `export` and `view` have in common. */
#ifndef TOOLS_COMMANDS_EXPORTING_H
#define TOOLS_COMMANDS_EXPORTING_H

#include "tools/commands/command.h"
#include "tools/export/format.h"

extern const struct rsci_option rsci_from_option, rsci_until_option, rsci_nodes_option,
    rsci_beside_option;

/* Reads those four. Says why if it fails. Release selection->nodes either way. */
bool rsci_selection_parse(const struct rsci_arguments *arguments, struct rsci_selection *selection);

/* Writes and publishes the job's output, and says what that lacks. */
RSC_CHECKED rsc_status rsci_export_run(const struct rsci_format *format,
                                       const struct rsci_export *job);

#endif
