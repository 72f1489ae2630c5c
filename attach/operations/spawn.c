#include "attach/operations/spawn.h"

#include <limits.h>

#include "attach/library.h"

RSCI_HOOK("_ZNK5Realm9Processor5spawnEjPKvmRKNS_19ProfilingRequestSetENS_5EventEi", rsc_event,
          spawn_with_requests, const rsc_processor *processor, uint32_t task, const void *arguments,
          size_t size, const struct rsci_realm_request_set *requests, rsc_event precondition,
          int priority)
{
    return RSCI_ORIGINAL(spawn_with_requests)(processor, task, arguments, size, requests,
                                              precondition, priority);
}

/* Realm sends every profiling response through this one. */
RSCI_HOOK("_ZNK5Realm9Processor5spawnEjPKvmNS_5EventEi", rsc_event, spawn,
          const rsc_processor *processor, uint32_t task, const void *arguments, size_t size,
          rsc_event precondition, int priority)
{
    if (task == RSCI_RESPONSE_TASK && rsci_response_consume((struct rsc_bytes){arguments, size}))
        return 0;
    return RSCI_ORIGINAL(spawn)(processor, task, arguments, size, precondition, priority);
}

void rsci_spawn_probe(rsc_processor processor, rsc_event precondition,
                      const struct rsci_question *question)
{
    struct rsci_request_room room;
    RSCI_ORIGINAL(spawn_with_requests)
    (&processor, RSCI_NO_OP_TASK, NULL, 0, rsci_request_add(&room, NULL, question), precondition,
     INT_MAX / 2);
}
