#include "tools/export/scene.h"

#include <stdlib.h>

#include "base/status.h"
#include "profiling/option_lists.h"
#include "tools/load/figures.h"
#include "tools/view/words.h"

/* Job time is kept as it is, so that a time in a report can be looked up in a viewer. Before it is
 * 0, nodes only wait for node 0. But a host's own clock may have begun long before its job. */
static int64_t beginning_of(const struct rsci_placed_run *placed)
{
    return rsci_placed_time(placed, placed->run->start < RSCI_SECOND ? 0 : placed->run->start);
}

static rsc_status choose_window(struct rsci_scene *scene, const struct rsci_selection *selection)
{
    int64_t start = INT64_MAX;
    int64_t end = INT64_MIN;
    for (size_t i = 0; i < scene->timeline.count; i++) {
        const struct rsci_placed_run *placed = &scene->timeline.runs[i];
        start = RSCI_MIN(start, beginning_of(placed));
        end = RSCI_MAX(end, rsci_placed_time(placed, placed->run->end));
    }
    end = RSCI_MAX(end, start + 1);
    int64_t from = selection->from == RSCI_ABSENT ? start : RSCI_MAX(selection->from, start);
    int64_t to = selection->to == RSCI_ABSENT ? end : RSCI_MIN(selection->to, end);
    if (from >= to)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "the window holds nothing of the run, which lasts %s",
                         rsci_span_words(start, end).text);
    scene->origin = selection->beside ? 0 : start; /* Legion's logs count from Realm's zero */
    scene->from = rsci_bounded_time(from - scene->origin);
    scene->to = rsci_bounded_time(to - scene->origin);
    scene->is_windowed = from > start || to < end;
    return RSC_OK;
}

static rsc_status count_nodes(struct rsci_scene *scene, const struct rsci_buffer *wanted)
{
    for (size_t i = 0; i < scene->timeline.count; i++)
        scene->node_count += scene->timeline.runs[i].run->node_count;
    if (scene->node_count > RSC_MAX_NODES)
        return RSCI_FAIL(RSC_ERR_LIMIT, "the runs have over %u nodes together", RSC_MAX_NODES);
    const struct rsc_node_range *ranges = RSCI_BUFFER_ITEMS(wanted, struct rsc_node_range);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(wanted, struct rsc_node_range); i++) {
        if (ranges[i].first >= scene->node_count ||
            ranges[i].count > scene->node_count - ranges[i].first)
            return RSCI_FAIL(RSC_ERR_ARGUMENT,
                             "--nodes names one that the job lacks; its last is %u",
                             scene->node_count - 1);
    }
    return RSC_OK;
}

static rsc_status choose_sites(struct rsci_scene *scene, const struct rsci_buffer *wanted)
{
    scene->sites = rsci_allocate(scene->node_count * sizeof *scene->sites);
    uint32_t first = 0;
    for (uint32_t i = 0; i < scene->timeline.count; i++) {
        const struct rsci_placed_run *placed = &scene->timeline.runs[i];
        for (uint32_t node = 0; node < placed->run->node_count; node++) {
            const struct rsci_node_log *log = rsci_run_node(placed->run, node);
            if (log && rsci_nodes_hold(wanted, first + node))
                scene->sites[scene->site_count++] =
                    (struct rsci_site){first + node, first, i, placed->run, placed, log};
        }
        first += placed->run->node_count;
    }
    if (scene->site_count == 0)
        return RSCI_FAIL(RSC_ERR_STATE, "none of those nodes has a log here");
    return RSC_OK;
}

rsc_status rsci_scene_init(struct rsci_scene *scene, struct rsci_run *runs, size_t run_count,
                           const struct rsci_selection *selection)
{
    *scene = (struct rsci_scene){.selection = selection};
    RSCI_TRY(rsci_timeline_check(runs, run_count));
    rsci_timeline_init(&scene->timeline, runs, run_count);
    RSCI_TRY(choose_window(scene, selection));
    RSCI_TRY(count_nodes(scene, &selection->nodes));
    return choose_sites(scene, &selection->nodes);
}

void rsci_scene_fini(struct rsci_scene *scene)
{
    rsci_progress_end(&scene->progress);
    rsci_timeline_fini(&scene->timeline);
    free(scene->sites);
}

static int compare_nodes(const void *node, const void *site)
{
    uint32_t wanted = *(const uint32_t *)node;
    uint32_t found = ((const struct rsci_site *)site)->node;
    return (wanted > found) - (wanted < found);
}

const struct rsci_site *rsci_scene_site(const struct rsci_scene *scene, uint32_t node)
{
    return bsearch(&node, scene->sites, scene->site_count, sizeof *scene->sites, compare_nodes);
}

int64_t rsci_scene_time(const struct rsci_scene *scene, const struct rsci_site *site,
                        int64_t job_time)
{
    if (job_time == RSCI_ABSENT)
        return RSCI_ABSENT;
    return rsci_bounded_time(rsci_placed_time(site->placed, job_time) - scene->origin);
}
