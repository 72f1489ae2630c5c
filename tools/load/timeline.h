/* The runs of separate programs, each with its own job time, placed on one timeline. */
#ifndef TOOLS_LOAD_TIMELINE_H
#define TOOLS_LOAD_TIMELINE_H

#include "profiling/log/correction.h"
#include "profiling/log/offsets.h"
#include "tools/load/run.h"

enum rsci_alignment {
    RSCI_ALIGNED_NOT, /* the only run, or one whose wall clock was lost */
    RSCI_ALIGNED_BY_WALL_CLOCK,
    RSCI_ALIGNED_BY_WALL_OFFSET,
    RSCI_ALIGNED_BY_TIME_OFFSET,
};

struct rsci_placed_run {
    struct rsci_run *run;
    enum rsci_alignment alignment;
    struct rsci_correction placement; /* from its job time to the timeline */
};

struct rsci_timeline {
    struct rsci_placed_run *runs;
    size_t count;
    size_t most_held_bytes; /* by a merge */
};

/* Fails with RSC_ERR_ARGUMENT, and says why, if a run is there twice. */
RSC_CHECKED rsc_status rsci_timeline_check(const struct rsci_run *runs, size_t count);

/* By the offsets that the programs supplied, if all did. Otherwise by wall clock, in the job time
 * of the first run that has one. Warns of what it cannot use. The runs stay the caller's. */
void rsci_timeline_init(struct rsci_timeline *timeline, struct rsci_run *runs, size_t count);
void rsci_timeline_fini(struct rsci_timeline *timeline);

/* RSCI_ABSENT stays absent. */
int64_t rsci_placed_time(const struct rsci_placed_run *placed, int64_t job_time);

const char *rsci_alignment_key(enum rsci_alignment alignment);   /* wall-clock */
const char *rsci_alignment_words(enum rsci_alignment alignment); /* is aligned by wall clock */

#endif
