#include "tools/view/diff.h"
#include "tools/commands/command.h"

static const struct rsci_option threshold_option = {
    "--threshold", "P%", "fail if the run, or one of its costs, grew by P% of the old run"};

static enum rsci_exit_status diff(const struct rsci_arguments *arguments)
{
    double threshold = -1;
    if (!rsci_argument_share(arguments, &threshold_option, &threshold))
        return RSCI_BAD_USAGE;
    struct rsci_comparison comparison;
    rsci_comparison_init(&comparison, threshold);
    enum rsci_exit_status status =
        rsci_exit_status_of(rsci_comparison_read(&comparison, arguments->paths, arguments->runs));
    if (status == RSCI_DONE)
        (arguments->as_json ? rsci_print_diff_json : rsci_print_diff)(&comparison);
    if (status == RSCI_DONE && !rsci_comparison_passes(&comparison))
        status = RSCI_OVER_THRESHOLD;
    rsci_comparison_fini(&comparison);
    return status;
}

const struct rsci_command rsci_diff_command = {
    "diff",
    "what changed from the old run to the new, largest first",
    {.runs = RSCI_SIDES, .options = {&threshold_option}},
    diff,
};
