#include "base/status.h"
#include "tools/commands/command.h"

static enum rsci_exit_status why(const struct rsci_arguments *arguments)
{
    (void)arguments;
    return RSCI_FAIL(RSCI_BAD_USAGE, "why is not built yet");
}

const struct rsci_command rsci_why_command = {"why", "not built yet", {.runs = 1}, why};
