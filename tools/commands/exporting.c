#include "tools/commands/exporting.h"

#include "base/status.h"
#include "base/units.h"
#include "profiling/option_lists.h"
#include "tools/export/hints.h"
#include "tools/load/figures.h"

const struct rsci_option rsci_from_option = {"--from", "TIME",
                                             "start at this job time, such as 1.5s or 200ms"};
const struct rsci_option rsci_until_option = {"--until", "TIME", "end at this job time"};
const struct rsci_option rsci_nodes_option = {"--nodes", "LIST", "only these nodes, such as 0,4-7"};
const struct rsci_option rsci_beside_option = {
    "--beside", "LOGS", "with Legion's own logs of the run, such as prof_%.gz"};

static bool read_time(const struct rsci_arguments *arguments, const struct rsci_option *option,
                      int64_t *time)
{
    const char *text = rsci_argument(arguments, option);
    uint64_t ns = 0;
    if (text && (!rsci_quantity_parse(RSCI_TIME, text, RSCI_SECOND, &ns) || ns > RSCI_FARTHEST_NS))
        return RSCI_FAIL(false, "%s needs a time, such as 1.5s or 200ms, not '%s'", option->name,
                         text);
    *time = text ? (int64_t)ns : RSCI_ABSENT;
    return true;
}

bool rsci_selection_parse(const struct rsci_arguments *arguments, struct rsci_selection *selection)
{
    *selection = (struct rsci_selection){.beside = rsci_argument(arguments, &rsci_beside_option)};
    if (selection->beside && arguments->path_count > 1)
        return RSCI_FAIL(false, "--beside takes one run, and one word for all of Legion's logs: "
                                "their directory, or a name with %% for the node");
    if (!read_time(arguments, &rsci_from_option, &selection->from) ||
        !read_time(arguments, &rsci_until_option, &selection->to))
        return false;
    if (selection->to != RSCI_ABSENT && selection->from >= selection->to)
        return RSCI_FAIL(false, "--until must be later than --from");
    const char *nodes = rsci_argument(arguments, &rsci_nodes_option);
    return !nodes || rsci_nodes_parse(rsci_nodes_option.name, nodes, &selection->nodes) == RSC_OK;
}

rsc_status rsci_export_run(const struct rsci_format *format, const struct rsci_export *job)
{
    job->output->progress = &job->scene->progress;
    rsc_status status = format->write(job);
    rsci_progress_end(&job->scene->progress);
    RSCI_TRY(status);
    RSCI_TRY(rsci_output_publish(job->output));
    rsci_print_export_hints(job->scene, format);
    return RSC_OK;
}
