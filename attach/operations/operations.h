/* The layer of tasks, copies, instances and events. Each gets a ProfilingRequest of ours while the
 * ops domain is on, and is told to the profiler when Realm answers that. */
#ifndef ATTACH_OPERATIONS_OPERATIONS_H
#define ATTACH_OPERATIONS_OPERATIONS_H

#include <stdatomic.h>

#include <rscope/host.h>

#include "attach/operations/request.h"

/* While the layer is on. Its release publishes all that the layer has set up. */
extern _Atomic(rsc_profiler *) rsci_operations_profiler;

/* NULL unless the ops domain is at that level or above. */
static inline rsc_profiler *rsci_operations_at(enum rsc_level level)
{
    rsc_profiler *profiler = atomic_load_explicit(&rsci_operations_profiler, memory_order_acquire);
    return profiler && rsc_level_get(profiler, RSC_DOMAIN_OPS) >= level ? profiler : NULL;
}

/* The payload of an operation's request: what Realm's answer will not say. */
struct rsci_launch {
    uint32_t type; /* enum rsc_op_type */
    uint32_t task;
    int64_t called_ns;
    rsc_event precondition;
    rsc_event creator;
    rsc_processor processor;
    rsc_instance source;
    rsc_instance target;
    struct rsci_ticket *ticket; /* or NULL, and Realm is asked for the finish event */
};

/* Adds the time and the creator to `launch`, and a request for it to `theirs`. */
const struct rsci_realm_request_set *rsci_watch(struct rsci_request_room *room,
                                                const struct rsci_realm_request_set *theirs,
                                                struct rsci_launch launch, const void *caller);

/* Before the layer starts: the command line that Realm was given. */
void rsci_operations_see_arguments(int argc, char *const *argv);

#endif
