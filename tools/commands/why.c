#include "tools/view/why.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/commands/command.h"
#include "tools/view/json_values.h"
#include "tools/why/inquiry.h"

static enum rsci_exit_status why(const struct rsci_arguments *arguments)
{
    struct rsci_inquiry *inquiry = rsci_allocate(sizeof *inquiry);
    rsc_status status = rsci_inquiry_init(inquiry, arguments->paths[0], arguments->runs[0], false);
    if (status == RSC_OK && arguments->as_json)
        rsci_json_print(rsci_why_json(&inquiry->verdict), JSON_INDENT(2));
    else if (status == RSC_OK)
        rsci_print_why(&inquiry->verdict);
    fflush(stdout);
    /* A log without an end is no damage here. */
    if (status == RSC_OK && (inquiry->run.lost_chunks || inquiry->run.damage.over_limit))
        rsci_damage_warn(&inquiry->run.damage);
    rsci_inquiry_fini(inquiry);
    free(inquiry);
    return rsci_exit_status_of(status);
}

const struct rsci_command rsci_why_command = {
    "why",
    "whether a job is stuck or only slow, and what it waits for; also after it was killed",
    {.runs = 1},
    why,
};
