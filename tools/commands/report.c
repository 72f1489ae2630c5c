#include "tools/commands/command.h"
#include "tools/commands/judging.h"
#include "tools/view/report_json.h"
#include "tools/view/report_text.h"

static const struct rsci_option links = {
    "--links", NULL, "the node-to-node matrix and the ledger, instead of the tables"};

static rsc_status print(struct rsci_run *run, const struct rsci_arguments *arguments,
                        const void *judging)
{
    struct rsci_judged_run judged;
    rsci_judged_run_init(&judged, run, judging);
    if (arguments->as_json)
        rsci_print_report_json(&judged.diagnosis);
    else
        rsci_print_report(&judged.diagnosis, rsci_argument(arguments, &links) != NULL);
    rsci_judged_run_fini(&judged);
    return RSC_OK;
}

static enum rsci_exit_status report(const struct rsci_arguments *arguments)
{
    struct rsci_judging judging;
    if (!rsci_judging_read(arguments, &judging))
        return RSCI_BAD_USAGE;
    return rsci_with_runs(arguments, print, &judging);
}

const struct rsci_command rsci_report_command = {
    "report",
    "what went wrong, and what the workers, network and barriers did",
    {.runs = 1, .options = {RSCI_JUDGING_OPTIONS, &links}},
    report,
};
