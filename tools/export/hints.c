#include "tools/export/hints.h"

#include "base/status.h"
#include "tools/load/figures.h"
#include "tools/view/words.h"

static const struct {
    const char *name;
    const char *items;
    const char *totals;
} domains[RSCI_DOMAINS] = {
    [RSC_DOMAIN_OPS] = {"ops", "tasks and copies", "processors"},
    [RSC_DOMAIN_BGWORK] = {"bgwork", "work items", "workers"},
    [RSC_DOMAIN_NETWORK] = {"network", "messages", "traffic"},
    [RSC_DOMAIN_BARRIER] = {"barrier", "barrier arrivals", NULL},
};

static size_t sites_below(const struct rsci_scene *scene, enum rsc_domain domain,
                          enum rsc_level level)
{
    size_t count = 0;
    for (size_t i = 0; i < scene->site_count; i++)
        count += scene->sites[i].log->host && scene->sites[i].log->levels[domain] < level;
    return count;
}

static struct rsci_words joined(struct rsci_words list, const char *separator, const char *more)
{
    return rsci_words_of("%s%s%s", list.text, *list.text ? separator : "", more);
}

static void hint_at_levels(const struct rsci_scene *scene, const struct rsci_format *format)
{
    enum rsc_level needed = format->is_timeline ? RSC_LEVEL_TRACE : RSC_LEVEL_SUMMARY;
    const char *level = format->is_timeline ? "trace" : "binned";
    struct rsci_words lacking = {""};
    struct rsci_words levels = {""};
    size_t lacking_domains = 0;
    size_t most_sites = 0;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        const char *what = format->is_timeline ? domains[domain].items : domains[domain].totals;
        bool is_legions =
            scene->selection->beside && (domain == RSC_DOMAIN_OPS || domain == RSC_DOMAIN_BARRIER);
        size_t sites = what && !is_legions ? sites_below(scene, domain, needed) : 0;
        if (sites == 0)
            continue;
        lacking_domains++;
        most_sites = RSCI_MAX(most_sites, sites);
        lacking = joined(lacking, ", ", what);
        levels = joined(levels, ",", rsci_words_of("%s=%s", domains[domain].name, level).text);
    }
    if (lacking_domains == 0)
        return;
    const char *lack = format->is_timeline ? "not recorded one by one" : "not measured";
    if (most_sites < scene->site_count)
        rsci_warn("%s on %s: %s; for those, run with -prof:level %s -prof:nodes all", lack,
                  rsci_amount_words(most_sites, "node").text, lacking.text, levels.text);
    else if (lacking_domains == RSCI_DOMAINS)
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
    hint_at_levels(scene, format);
    if (format->is_timeline)
        hint_at_losses(scene);
    if (format->is_timeline && scene->origin != 0)
        rsci_warn("times in the export count from %s of job time",
                  rsci_moment_words(scene->origin).text);
}
