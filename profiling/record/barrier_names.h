/* Totals of the barriers that share a name. Unlike a barrier's own they outlast it, so a window
 * also counts the barriers that were destroyed within it. */
#ifndef PROFILING_RECORD_BARRIER_NAMES_H
#define PROFILING_RECORD_BARRIER_NAMES_H

#include <pthread.h>

#include <rscope/common.h>

#include "base/counter.h"
#include "base/list.h"
#include "base/map.h"

#define RSCI_MOST_BARRIER_NAMES 1024 /* any more are counted as "(other)" */

struct rsci_delays {
    uint64_t count;
    uint64_t total_ns;
    struct rsci_peak longest_ns;
};

struct rsci_lateness {
    uint32_t node;
    uint64_t times_last;
    uint64_t lead_ns;
};

struct rsci_barrier_name {
    struct rsci_list in_names;
    char name[RSC_NAME_BYTES];
    uint64_t generations;
    struct rsci_delays spreads;
    struct rsci_map lateness; /* by node + 1 */
};

struct rsci_barrier_names {
    pthread_mutex_t lock; /* over all of it */
    struct rsci_list names;
    uint32_t count;
    struct rsci_delays notices; /* of other nodes' barriers, whose names are not known here */
};

void rsci_barrier_names_init(struct rsci_barrier_names *names);
void rsci_barrier_names_fini(struct rsci_barrier_names *names);

/* These two give NULL if memory ran out. */
struct rsci_barrier_name *rsci_barrier_name_locked(struct rsci_barrier_names *names,
                                                   const char name[RSC_NAME_BYTES]);
struct rsci_lateness *rsci_barrier_lateness_locked(struct rsci_barrier_name *name, uint32_t node);

static inline void rsci_delays_add_locked(struct rsci_delays *delays, uint64_t ns)
{
    delays->count++;
    delays->total_ns += ns;
    rsci_peak_raise(&delays->longest_ns, ns);
}

#endif
