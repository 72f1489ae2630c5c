/* The options that steer the findings, for each command that shows any. */
#ifndef TOOLS_COMMANDS_JUDGING_H
#define TOOLS_COMMANDS_JUDGING_H

#include "tools/commands/arguments.h"
#include "tools/diagnosis/findings.h"

extern const struct rsci_option rsci_share_option;
extern const struct rsci_option rsci_ratio_option;
#define RSCI_JUDGING_OPTIONS &rsci_share_option, &rsci_ratio_option

struct rsci_judging {
    double least_share;
    struct rsci_ratios ratios;
};

/* Says why if it fails. */
bool rsci_judging_read(const struct rsci_arguments *arguments, struct rsci_judging *judging);

/* The struct must not move. */
struct rsci_judged_run {
    struct rsci_run_report report;
    struct rsci_diagnosis diagnosis;
};

void rsci_judged_run_init(struct rsci_judged_run *judged, struct rsci_run *run,
                          const struct rsci_judging *judging);
void rsci_judged_run_fini(struct rsci_judged_run *judged);

#endif
