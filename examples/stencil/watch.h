/* The profiling side of the example: nodes ask about one another, and print what they learn. */
#ifndef EXAMPLES_STENCIL_WATCH_H
#define EXAMPLES_STENCIL_WATCH_H

#include <rscope/runtime.h>

/* The tasks that receive the responses. */
struct watch {
    uint32_t on_node;
    uint32_t on_barrier;
    uint32_t on_sweep;
};

void watch_register(rsc_rt *rt, struct watch *watch);

/* Asks what the next node's workers and network will do in the coming 50 ms, and who will be last
 * at this generation. */
void watch_ask(rsc_rt *rt, const struct watch *watch, rsc_event generation, uint32_t step);

/* A request for the timeline of a sweep, whose response goes to the node before this one. */
struct rsc_request watch_sweep_request(rsc_rt *rt, const struct watch *watch);

#endif
