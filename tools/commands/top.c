#include "base/status.h"
#include "tools/commands/command.h"

static enum rsci_exit_status top(const struct rsci_arguments *arguments)
{
    (void)arguments;
    return RSCI_FAIL(RSCI_BAD_USAGE, "top is not built yet");
}

const struct rsci_command rsci_top_command = {"top", "not built yet", {.runs = 1}, top};
