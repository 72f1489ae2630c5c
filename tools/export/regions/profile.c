#include "tools/export/regions/profile.h"

#include "base/status.h"
#include "tools/analysis/annotations.h"
#include "tools/export/regions/layout.h"
#include "tools/view/words.h"

static void add_counters(struct rsci_profile *profile, const struct rsci_gains *gains)
{
    for (size_t i = 0; i < gains->growths.count; i++) {
        const struct rsci_growth *growth = rsci_table_at(&gains->growths, i);
        if (growth->type == RSCI_RECORD_COUNTER && growth->value != RSCI_ABSENT)
            rsci_counter_sums_add(
                &profile->counters,
                rsci_region_tree_name(&profile->tree, rsci_gains_kind(gains, growth->subject).name),
                growth->value);
    }
}

/* Of one run's sites, which lie together. Its own bar counts chunks, so it moves within a node. */
static void read_run(struct rsci_profile *profile, const struct rsci_site *first,
                     const struct rsci_site *end, rsci_profile_visitor visit, void *context)
{
    struct rsci_output *output = profile->job->output;
    struct rsci_progress *outer_progress = output->progress;
    size_t chunks = rsci_run_chunks(first->run);
    for (const struct rsci_site *site = first; site < end; site++)
        chunks += RSCI_BUFFER_COUNT(&site->log->chunks, struct rsci_chunk_place);
    output->progress = &first->run->progress;
    rsci_progress_begin(output->progress, "Writing", chunks);

    struct rsci_barrier_index barriers;
    rsci_barrier_index_init(&barriers, profile->job->scene, first);
    for (const struct rsci_site *site = first; site < end && !output->failed; site++) {
        struct rsci_gains gains;
        rsci_gains_read(&gains, profile->job->scene, site, rsci_trends_add, &profile->trends);
        rsci_lay_out_node(&profile->tree, &gains, &barriers);
        rsci_region_tree_settle(&profile->tree);
        if (visit)
            visit(context, profile, &gains);
        add_counters(profile, &gains);
        rsci_region_tree_clear(&profile->tree);
        rsci_gains_fini(&gains);
    }
    rsci_barrier_index_fini(&barriers);
    rsci_progress_end(output->progress);
    output->progress = outer_progress;
}

static bool has_bins_throughout(const struct rsci_scene *scene, const struct rsci_site *site)
{
    const struct rsci_node_log *log = site->log;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        if (log->levels[domain] == RSC_LEVEL_SUMMARY || log->level_changed[domain])
            return false;
    }
    int64_t first_edge = scene->from > 0 ? scene->from : scene->to;
    return !log->lacks_early_detail ||
           rsci_scene_time(scene, site, rsci_node_job_time(log, log->detail_from)) <= first_edge;
}

static void warn_of_estimates(const struct rsci_scene *scene)
{
    size_t count = 0;
    for (size_t i = 0; scene->is_windowed && i < scene->site_count; i++)
        count += !has_bins_throughout(scene, &scene->sites[i]);
    if (count > 0)
        rsci_warn("the window's figures are estimates on %s, for lack of bins; for those, run with "
                  "-prof=binned and without -prof:keep",
                  rsci_amount_words(count, "node").text);
}

void rsci_profile_read(struct rsci_profile *profile, const struct rsci_export *job,
                       rsci_speller spell, rsci_profile_visitor visit, void *context)
{
    const struct rsci_scene *scene = job->scene;
    struct rsci_damage *damage = &scene->sites->run->damage;
    *profile = (struct rsci_profile){job, .counters = RSCI_TABLE("application counters", damage)};
    rsci_region_tree_init(&profile->tree, spell, damage);
    rsci_trends_init(&profile->trends, scene);
    warn_of_estimates(scene);
    for (size_t first = 0, end = 0; first < scene->site_count; first = end) {
        while (end < scene->site_count && scene->sites[end].run == scene->sites[first].run)
            end++;
        read_run(profile, &scene->sites[first], &scene->sites[end], visit, context);
    }
}

void rsci_profile_fini(struct rsci_profile *profile)
{
    rsci_region_tree_fini(&profile->tree);
    rsci_table_fini(&profile->counters);
}
