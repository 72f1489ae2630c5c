#include "tools/path/path.h"

#include "base/status.h"
#include "tools/load/figures.h"
#include "tools/path/moments.h"

enum {
    MOST_FOOTHOLDS = 64
};

/* Why a chain breaks. Each is the name of the step that fills the hole. */
static const char LOG_MISSING[] = "log missing";
static const char RECORDS_LOST[] = "records lost";
static const char NOT_TRACED[] = "not traced";
static const char LOG_DAMAGED[] = "log damaged";

struct place {
    uint32_t node;
    uint64_t id;
    int64_t time;
};

struct walk {
    struct rsci_path *path; /* its start is as far back as the walk has come */
    struct rsci_moments moments;
    struct place at;
    /* Moments that a step already passed had to follow, though they were not its last cause. The
     * walk goes on from one of them when its chain breaks. */
    struct place footholds[MOST_FOOTHOLDS];
    size_t foothold_count;
};

/* It ends where the path so far starts. Causality overrules the clocks. */
static void prepend(struct rsci_path *path, struct rsci_step step)
{
    step.end = path->start;
    step.start = RSCI_MIN(RSCI_MAX(step.start, path->run->start), step.end);
    path->start = step.start;
    rsci_steps_prepend(&path->steps, &step);
    rsci_sums_add(&path->stages, RSCI_BY_STAGE, &step);
    rsci_sums_add(&path->names, RSCI_BY_STAGE | RSCI_BY_NAME, &step);
    rsci_sums_add(&path->nodes, RSCI_BY_NODE, &step);
    rsci_sums_add(&path->node_stages, RSCI_BY_NODE | RSCI_BY_STAGE, &step);
    if (step.name == LOG_MISSING)
        rsci_sums_add(&path->missing, RSCI_BY_NODE, &step);
    if (step.stage == RSC_STAGE_UNKNOWN) {
        path->holes++;
        path->unknown_ns += rsci_step_ns(&step);
    }
}

static struct place place_of(const struct walk *walk, uint32_t node, uint64_t id)
{
    return (struct place){node, id, rsci_moment_job_time(rsci_run_node(walk->path->run, node), id)};
}

/* Drops the footholds that the walk has passed. Returns the latest of the rest, or NULL. */
static struct place *latest_foothold(struct walk *walk)
{
    struct place *latest = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < walk->foothold_count; i++) {
        struct place place = walk->footholds[i];
        if (place.time > walk->path->start ||
            !rsci_moments_may_take(&walk->moments, place.node, place.id))
            continue;
        if (!latest || place.time > latest->time)
            latest = &walk->footholds[kept];
        walk->footholds[kept++] = place;
    }
    walk->foothold_count = kept;
    return latest;
}

static void add_foothold(struct walk *walk, struct place place)
{
    struct place *latest = latest_foothold(walk);
    *(walk->foothold_count < MOST_FOOTHOLDS ? &walk->footholds[walk->foothold_count++] : latest) =
        place;
}

/* Fills the time back to a foothold with a step that says why it is not known. Without one, that
 * step is the first, and this returns false. */
static bool bridge(struct walk *walk, uint32_t node, const char *why)
{
    const struct place *foothold = latest_foothold(walk);
    if (foothold)
        walk->at = *foothold;
    prepend(walk->path, (struct rsci_step){.start = foothold ? foothold->time : INT64_MIN,
                                           .name = why,
                                           .node = node,
                                           .stage = RSC_STAGE_UNKNOWN});
    return foothold != NULL;
}

static const char *name_of(struct walk *walk, const struct rsci_moment_record *record)
{
    const char *name = NULL;
    if (record->stage == RSC_STAGE_BARRIER)
        name = rsci_moments_barrier_name(&walk->moments, walk->at.node, record->subject);
    else if (record->kind != RSC_NO_KIND)
        name = rsci_run_kind(walk->path->run, walk->at.node, record->kind).name;
    return name && *name ? name : rsci_stage_name((enum rsc_stage)record->stage);
}

/* A message is first seen when a worker polls. The time for which all were busy is not the wire's.
 */
static void prepend_wait_for_poll(struct rsci_path *path, struct rsci_step wire, uint64_t ns)
{
    int64_t since = path->start - (int64_t)RSCI_MIN(ns, (uint64_t)RSCI_FARTHEST_NS);
    prepend(path, (struct rsci_step){.start = RSCI_MAX(wire.start, since),
                                     .name = wire.name,
                                     .node = wire.node,
                                     .stage = RSC_STAGE_WORKER_QUEUE});
}

/* Goes back over one step. False once that was the first. */
static bool step_back(struct walk *walk)
{
    struct rsci_path *path = walk->path;
    uint32_t node = walk->at.node;
    struct rsci_moment_record record;
    if (!rsci_moments_take(&walk->moments, node, walk->at.id, &record))
        return bridge(walk, node, RECORDS_LOST);
    if (record.earlier)
        add_foothold(walk, place_of(walk, node, record.earlier));
    if (record.stage >= RSCI_STAGES || record.source >= path->run->node_count)
        return bridge(walk, node, LOG_DAMAGED);
    bool is_origin = record.stage == RSC_STAGE_PROGRAM && !record.cause;
    if (record.stage == RSC_STAGE_UNKNOWN || (!record.cause && !is_origin))
        return bridge(walk, node, NOT_TRACED);
    uint32_t source = (uint32_t)record.source;
    const struct rsci_node_log *log = rsci_run_node(path->run, source);
    if (!log)
        return bridge(walk, source, LOG_MISSING);
    /* A cause that is not before all that the walk has met on its node would close a cycle. */
    if (!is_origin && !rsci_moments_may_take(&walk->moments, source, record.cause))
        return bridge(walk, node, LOG_DAMAGED);

    struct rsci_step step = {.name = name_of(walk, &record),
                             .subject = record.subject,
                             .node = node,
                             .source = source,
                             .stage = (enum rsc_stage)record.stage};
    int64_t effect_time = walk->at.time;
    walk->at = place_of(walk, source, record.cause);
    path->clock_conflicts += !is_origin && walk->at.time > effect_time;
    step.start = is_origin ? rsci_node_job_time(log, log->earliest) : walk->at.time;
    if (step.stage == RSC_STAGE_WIRE && record.unpolled_ns > 0)
        prepend_wait_for_poll(path, step, record.unpolled_ns);
    prepend(path, step);
    return !is_origin;
}

static rsc_status walk_back(struct walk *walk)
{
    struct rsci_path *path = walk->path;
    uint32_t node;
    uint64_t id;
    if (!rsci_moments_last(&walk->moments, &node, &id))
        return RSCI_FAIL(
            RSC_ERR_NOT_PROFILED,
            "the logs hold no causes, so there is no path: nothing ran while the "
            "level was trace, the records were lost, or the host does not report them");
    walk->at = place_of(walk, node, id);
    path->start = path->end = walk->at.time;
    while (step_back(walk))
        continue;
    return RSC_OK;
}

rsc_status rsci_path_init(struct rsci_path *path, struct rsci_run *run)
{
    struct rsci_table sums = RSCI_TABLE("kinds on the path", &run->damage);
    *path = (struct rsci_path){.run = run,
                               .stages = sums,
                               .names = sums,
                               .nodes = sums,
                               .node_stages = sums,
                               .missing = sums};
    /* A log that has lost its run record may have been at any level. */
    if (rsci_run_nodes_at(run, RSC_DOMAIN_OPS, RSC_LEVEL_TRACE) == 0 &&
        rsci_run_nodes_at(run, RSC_DOMAIN_OPS, RSC_LEVEL_OFF) == run->nodes_read)
        return RSCI_FAIL(RSC_ERR_NOT_PROFILED,
                         "this run did not record causes, so there is no path: run with "
                         "-prof=trace, or with -prof:level ops=trace");
    struct walk walk = {.path = path};
    rsci_moments_init(&walk.moments, run);
    rsc_status status = walk_back(&walk);
    path->chunks_opened = walk.moments.chunks_opened;
    rsci_moments_fini(&walk.moments);
    rsci_sums_rank(&path->stages);
    rsci_sums_rank(&path->names);
    rsci_sums_rank(&path->nodes);
    rsci_sums_rank(&path->node_stages);
    rsci_sums_rank(&path->missing);
    return status;
}

void rsci_path_fini(struct rsci_path *path)
{
    rsci_steps_fini(&path->steps);
    rsci_table_fini(&path->stages);
    rsci_table_fini(&path->names);
    rsci_table_fini(&path->nodes);
    rsci_table_fini(&path->node_stages);
    rsci_table_fini(&path->missing);
}
