#include "tools/export/hints.h"

#include <string.h>

#include "base/status.h"
#include "tools/load/figures.h"
#include "tools/view/words.h"

static const char *const domain_names[RSCI_DOMAINS] = {"ops", "bgwork", "network", "barrier"};

/* What an export lacks of each domain whose level is in a range. */
struct shortfall {
    enum rsc_level lowest;
    enum rsc_level highest;
    const char *lack;
    const char *what[RSCI_DOMAINS];
};

static const struct shortfall of_items = {
    RSC_LEVEL_OFF,
    RSC_LEVEL_SAMPLED,
    "not recorded one by one",
    {"tasks and copies", "work items", "messages", "barrier arrivals"}};
static const struct shortfall of_totals = {
    RSC_LEVEL_OFF, RSC_LEVEL_OFF, "not measured", {"processors", "workers", "traffic", "barriers"}};
static const struct shortfall of_bins = {RSC_LEVEL_SUMMARY,
                                         RSC_LEVEL_SUMMARY,
                                         "not recorded",
                                         {NULL, NULL, "congestion", "last arrivals"}};
static const struct shortfall of_series = {
    RSC_LEVEL_SUMMARY,
    RSC_LEVEL_SUMMARY,
    "not recorded",
    {"processors over time", "workers over time", "congestion", "last arrivals"}};

struct remedy {
    size_t sites;
    const char *level;
};

/* A host may measure a domain only from some level up, or at none. */
static struct remedy remedy_for(const struct rsci_scene *scene, const struct shortfall *shortfall,
                                enum rsc_domain domain)
{
    struct remedy remedy = {0};
    const struct rsci_site *neediest = NULL;
    for (const struct rsci_site *site = scene->sites; site < scene->sites + scene->site_count;
         site++) {
        const struct rsci_node_log *log = site->log;
        if (!log->host || log->least_levels[domain] > RSC_LEVEL_TRACE ||
            log->levels[domain] < shortfall->lowest || log->levels[domain] > shortfall->highest)
            continue;
        remedy.sites++;
        if (!neediest || log->least_levels[domain] > neediest->log->least_levels[domain])
            neediest = site;
    }
    if (neediest)
        remedy.level =
            shortfall == &of_items ? "trace" : rsci_run_level_to_ask(neediest->run, domain);
    return remedy;
}

static struct rsci_words joined(struct rsci_words list, const char *separator, const char *more)
{
    return rsci_words_of("%s%s%s", list.text, *list.text ? separator : "", more);
}

static void hint_at_levels(const struct rsci_scene *scene, const struct shortfall *shortfall)
{
    struct rsci_words lacking = {""};
    struct rsci_words levels = {""};
    const char *level = NULL;
    size_t domains_at_level = 0;
    size_t most_sites = 0;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        bool is_legions =
            scene->selection->beside && (domain == RSC_DOMAIN_OPS || domain == RSC_DOMAIN_BARRIER);
        struct remedy remedy = remedy_for(scene, shortfall, domain);
        if (!remedy.level || !shortfall->what[domain] || is_legions)
            continue;
        level = level ? level : remedy.level;
        domains_at_level += strcmp(level, remedy.level) == 0;
        most_sites = RSCI_MAX(most_sites, remedy.sites);
        lacking = joined(lacking, ", ", shortfall->what[domain]);
        levels =
            joined(levels, ",", rsci_words_of("%s=%s", domain_names[domain], remedy.level).text);
    }
    if (!level)
        return;
    const char *lack = shortfall->lack;
    if (most_sites < scene->site_count)
        rsci_warn("%s on %s: %s; for those, run with -prof:level %s -prof:nodes all", lack,
                  rsci_amount_words(most_sites, "node").text, lacking.text, levels.text);
    else if (domains_at_level == RSCI_DOMAINS)
        rsci_warn("%s: %s; for those, run with -prof=%s", lack, lacking.text, level);
    else
        rsci_warn("%s: %s; for those, run with -prof:level %s", lack, lacking.text, levels.text);
}

static void hint_at_losses(const struct rsci_scene *scene)
{
    uint64_t lost = 0;
    int64_t detail_start = scene->from;
    for (const struct rsci_site *site = scene->sites; site < scene->sites + scene->site_count;
         site++) {
        rsci_accumulate(&lost, RSCI_MAX(site->log->audit.records_lost, site->log->records_in_gaps));
        if (site->log->lacks_early_detail)
            detail_start =
                RSCI_MAX(detail_start,
                         rsci_scene_time(scene, site,
                                         rsci_node_job_time(site->log, site->log->detail_from)));
    }
    if (lost > 0)
        rsci_warn("the run dropped %s; a larger -prof:buffer would keep more",
                  rsci_amount_words(lost, "record").text);
    if (detail_start > scene->from)
        rsci_warn("-prof:keep has removed the detail before %s",
                  rsci_moment_words(detail_start + scene->origin).text);
}

static void hint_at_placements(const struct rsci_scene *scene)
{
    uint32_t first = 0;
    for (size_t i = 0; scene->timeline.count > 1 && i < scene->timeline.count; i++) {
        const struct rsci_placed_run *placed = &scene->timeline.runs[i];
        rsci_warn("run " RSCI_RUN_ID_FORMAT " of %s %s, and its node 0 is node %" PRIu32 " here",
                  placed->run->catalog.run_id, placed->run->program ? placed->run->program : "?",
                  rsci_alignment_words(placed->alignment), first);
        first += placed->run->node_count;
    }
}

void rsci_print_export_hints(const struct rsci_scene *scene, const struct rsci_format *format)
{
    hint_at_placements(scene);
    if (!format->is_timeline) {
        hint_at_levels(scene, &of_totals);
        hint_at_levels(scene, format->has_series ? &of_series : &of_bins);
        return;
    }
    hint_at_levels(scene, &of_items);
    hint_at_losses(scene);
    if (scene->origin != 0)
        rsci_warn("times in the export count from %s of job time",
                  rsci_moment_words(scene->origin).text);
}
