#include "tools/load/timeline.h"

#include <stdlib.h>

#include "base/status.h"
#include "tools/load/figures.h"

/* Over less, the noise of two readings would pass for drift. */
#define SHORTEST_BASELINE_NS (100 * RSCI_MS)
#define MOST_HELD_BYTES (128 * RSCI_MIB)

static bool supplied(struct rsci_run *run, const char *key, int64_t *offset_ns)
{
    const struct rsci_meta_pair *pair =
        rsci_table_find(&run->meta, RSCI_KEY((uintptr_t)rsci_table_intern(&run->texts, key)));
    if (!pair)
        return false;
    if (!rsci_offset_parse(pair->value, offset_ns))
        return RSCI_FAIL(false,
                         "ignoring %s of run " RSCI_RUN_ID_FORMAT ": it is not " RSCI_OFFSET_RULE,
                         key, run->catalog.run_id);
    return true;
}

/* Times are kept within range by clamping, which must not pass for an alignment. */
static int64_t distance_of(const struct rsci_run *run, int64_t ns)
{
    if (rsci_bounded_time(ns) != ns)
        rsci_warn("run " RSCI_RUN_ID_FORMAT
                  " is moved by over 36 years, and is shown at that limit",
                  run->catalog.run_id);
    return rsci_bounded_time(ns);
}

static bool place_by_offsets(struct rsci_timeline *timeline)
{
    size_t given = 0;
    int64_t first_ns = 0;
    for (struct rsci_placed_run *placed = timeline->runs; placed < timeline->runs + timeline->count;
         placed++) {
        int64_t offset_ns;
        if (!supplied(placed->run, RSCI_TIME_OFFSET_KEY, &offset_ns))
            continue;
        if (given++ == 0)
            first_ns = offset_ns;
        placed->alignment = RSCI_ALIGNED_BY_TIME_OFFSET;
        placed->placement.offset_ns = distance_of(placed->run, offset_ns - first_ns);
    }
    if (given > 0 && given < timeline->count)
        rsci_warn("only %zu of %zu runs give " RSCI_TIME_OFFSET_KEY ", so all go by wall clock",
                  given, timeline->count);
    return given == timeline->count;
}

struct wall_line {
    struct rsci_wall_mark mark;
    double rate; /* of the wall clock against job time */
    bool has_offset;
};

/* That of the lowest node which has one. A rate that no clock has means that the wall clock was set
 * during the run, and then its first reading holds throughout. */
static bool wall_line_of(struct rsci_run *run, struct wall_line *line)
{
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log || log->clock.first_mark.unix_ns == 0)
            continue;
        struct rsci_wall_mark first = log->clock.first_mark;
        struct rsci_wall_mark last = log->clock.last_mark;
        *line = (struct wall_line){.mark = first, .rate = 1};
        if (last.time - first.time >= SHORTEST_BASELINE_NS) {
            double rate = (double)(last.unix_ns - first.unix_ns) / (double)(last.time - first.time);
            if (rate >= 1 - RSCI_MOST_DRIFT && rate <= 1 + RSCI_MOST_DRIFT)
                line->rate = rate;
        }
        int64_t offset_ns = 0;
        line->has_offset = supplied(run, RSCI_WALL_OFFSET_KEY, &offset_ns);
        line->mark.unix_ns += distance_of(run, offset_ns);
        return true;
    }
    return RSCI_FAIL(false, "run " RSCI_RUN_ID_FORMAT " has no wall clock, and keeps its own time",
                     run->catalog.run_id);
}

static void place_by_wall_clock(struct rsci_timeline *timeline)
{
    struct wall_line first = {0};
    for (struct rsci_placed_run *placed = timeline->runs; placed < timeline->runs + timeline->count;
         placed++) {
        *placed = (struct rsci_placed_run){.run = placed->run};
        struct wall_line own;
        if (!wall_line_of(placed->run, &own))
            continue;
        if (first.rate == 0)
            first = own;
        int64_t later_ns = distance_of(placed->run, own.mark.unix_ns - first.mark.unix_ns);
        later_ns += (int64_t)((double)later_ns * (1 / first.rate - 1));
        placed->alignment =
            own.has_offset ? RSCI_ALIGNED_BY_WALL_OFFSET : RSCI_ALIGNED_BY_WALL_CLOCK;
        placed->placement = (struct rsci_correction){
            .time = own.mark.time,
            .offset_ns = first.mark.time + later_ns - own.mark.time,
            .drift_ppq = (int64_t)((own.rate / first.rate - 1) / RSCI_PPQ),
        };
    }
}

/* Programs of one launch can have the same id. */
static bool are_the_same(const struct rsci_run *a, const struct rsci_run *b)
{
    return a->catalog.run_id == b->catalog.run_id && a->started_unix_ns == b->started_unix_ns;
}

rsc_status rsci_timeline_check(const struct rsci_run *runs, size_t count)
{
    for (size_t later = 1; later < count; later++) {
        for (size_t earlier = 0; earlier < later; earlier++) {
            if (are_the_same(&runs[earlier], &runs[later]))
                return RSCI_FAIL(RSC_ERR_ARGUMENT,
                                 "run " RSCI_RUN_ID_FORMAT " is given twice; to merge two runs of "
                                 "one directory, pick each with --run",
                                 runs[later].catalog.run_id);
        }
    }
    return RSC_OK;
}

void rsci_timeline_init(struct rsci_timeline *timeline, struct rsci_run *runs, size_t count)
{
    *timeline = (struct rsci_timeline){rsci_allocate(count * sizeof *timeline->runs), count,
                                       MOST_HELD_BYTES};
    for (size_t i = 0; i < count; i++)
        timeline->runs[i].run = &runs[i];
    if (count > 1 && !place_by_offsets(timeline))
        place_by_wall_clock(timeline);
}

void rsci_timeline_fini(struct rsci_timeline *timeline)
{
    free(timeline->runs);
}

int64_t rsci_placed_time(const struct rsci_placed_run *placed, int64_t job_time)
{
    return job_time == RSCI_ABSENT ? RSCI_ABSENT : rsci_corrected(placed->placement, job_time);
}

static const struct {
    const char *key;
    const char *words;
} alignments[] = {
    [RSCI_ALIGNED_NOT] = {"none", "is not aligned"},
    [RSCI_ALIGNED_BY_WALL_CLOCK] = {"wall-clock", "is aligned by wall clock"},
    [RSCI_ALIGNED_BY_WALL_OFFSET] = {"wall-offset",
                                     "is aligned by wall clock and its " RSCI_WALL_OFFSET_KEY},
    [RSCI_ALIGNED_BY_TIME_OFFSET] = {"time-offset", "is aligned by its " RSCI_TIME_OFFSET_KEY},
};

const char *rsci_alignment_key(enum rsci_alignment alignment)
{
    return alignments[alignment].key;
}

const char *rsci_alignment_words(enum rsci_alignment alignment)
{
    return alignments[alignment].words;
}
