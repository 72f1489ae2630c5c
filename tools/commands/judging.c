#include "tools/commands/judging.h"

const struct rsci_option rsci_share_option = {
    "--share", "P%", "find what lasted for at least P% of the run (default 10%)"};
const struct rsci_option rsci_ratio_option = {"--ratio", "R=X,...",
                                              "the rules' ratios:" RSCI_DEFAULT_RATIOS_TEXT};

bool rsci_judging_read(const struct rsci_arguments *arguments, struct rsci_judging *judging)
{
    judging->least_share = RSCI_DEFAULT_LEAST_SHARE;
    judging->ratios = rsci_default_ratios;
    const char *ratios = rsci_argument(arguments, &rsci_ratio_option);
    return rsci_argument_share(arguments, &rsci_share_option, &judging->least_share) &&
           (!ratios || rsci_ratios_parse(&judging->ratios, ratios));
}

void rsci_judged_run_init(struct rsci_judged_run *judged, struct rsci_run *run,
                          const struct rsci_judging *judging)
{
    rsci_progress_begin(&run->progress, "Reading", rsci_run_chunks(run));
    rsci_run_report_init(&judged->report, run);
    rsci_progress_begin(&run->progress, "Judging", rsci_run_chunks(run));
    rsci_diagnosis_init(&judged->diagnosis, run, &judged->report, judging->least_share,
                        &judging->ratios);
    rsci_progress_end(&run->progress);
}

void rsci_judged_run_fini(struct rsci_judged_run *judged)
{
    rsci_diagnosis_fini(&judged->diagnosis);
    rsci_run_report_fini(&judged->report);
}
