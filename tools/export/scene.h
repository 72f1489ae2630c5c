/* What is to be exported: some nodes of some runs, over a window of one timeline. */
#ifndef TOOLS_EXPORT_SCENE_H
#define TOOLS_EXPORT_SCENE_H

#include "tools/load/timeline.h"

/* One node of one run. The first run's nodes keep their numbers, and each later run's follow. */
struct rsci_site {
    uint32_t node;
    uint32_t first_node; /* the number that its run's node 0 has here */
    uint32_t run_index;
    struct rsci_run *run;
    const struct rsci_placed_run *placed;
    const struct rsci_node_log *log;
};

struct rsci_selection {
    int64_t from; /* on the timeline, as the other commands print times; or RSCI_ABSENT */
    int64_t to;
    struct rsci_buffer nodes; /* of struct rsc_node_range; none for all */
    const char *beside;       /* where Legion's own logs of the one run are, or NULL */
};

/* Every time of an export counts from `origin`, and none is negative. */
struct rsci_scene {
    const struct rsci_selection *selection; /* the caller's */
    struct rsci_timeline timeline;
    int64_t origin; /* on the timeline; for one run it is 0, unless the host has its own clock */
    int64_t from;   /* since the origin */
    int64_t to;
    bool is_windowed;
    uint32_t node_count;     /* of all runs, selected or not */
    struct rsci_site *sites; /* those that were selected and have a log, in order */
    size_t site_count;
    struct rsci_progress progress;
};

/* Fails, and says why, if that leaves nothing. Call fini either way. */
RSC_CHECKED rsc_status rsci_scene_init(struct rsci_scene *scene, struct rsci_run *runs,
                                       size_t run_count, const struct rsci_selection *selection);
void rsci_scene_fini(struct rsci_scene *scene);

/* NULL if that node is not exported. */
const struct rsci_site *rsci_scene_site(const struct rsci_scene *scene, uint32_t node);

/* From the job time of the site's run. RSCI_ABSENT stays absent. */
int64_t rsci_scene_time(const struct rsci_scene *scene, const struct rsci_site *site,
                        int64_t job_time);

#endif
