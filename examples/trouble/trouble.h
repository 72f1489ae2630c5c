/* What the files of this example share. */
#ifndef EXAMPLES_TROUBLE_TROUBLE_H
#define EXAMPLES_TROUBLE_TROUBLE_H

#include <rscope/runtime.h>

#define MS ((int64_t)1000000)

enum scenario {
    HEALTHY,
    STRAGGLER,
    SLOW_RECEIVER,
    INCAST,
    ALL_SLOW,
    BGWORK_HOG,
    /* The rest never end. */
    DEADLOCK,
    MISSING_ARRIVAL,
    LIVELOCK,
    CRAWL,
    SCENARIOS
};

struct job {
    rsc_rt *rt;
    uint32_t node;
    uint32_t nodes;
    enum scenario scenario;
    uint32_t faulty; /* the node with the trouble */
    uint32_t seconds;
};

static inline bool has_trouble(const struct job *job, enum scenario scenario)
{
    return job->scenario == scenario && job->node == job->faulty;
}

static inline rsc_processor cpu_of(const struct job *job, uint32_t node)
{
    return rsc_rt_processor(job->rt, node % job->nodes, RSC_PROCESSOR_CPU, 0);
}

/* One uses the processor for this long, and the other blocks, as if on a disk. */
void compute_for(int64_t ns);
void block_for(int64_t ns);

/* Each pair is called on every node, before and after rsc_rt_start(). */
void steps_register(const struct job *job);
void steps_run(const struct job *job);
void hangs_register(const struct job *job);
void hangs_run(const struct job *job);

#endif
