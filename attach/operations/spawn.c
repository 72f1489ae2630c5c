#include "attach/operations/spawn.h"

#include <limits.h>

#include "attach/library.h"
#include "attach/operations/caller.h"
#include "attach/operations/operations.h"

enum {
    FIRST_PROGRAMS_TASK = 4 /* Realm runs the others on each processor, to start and to end */
};

static const struct rsci_realm_request_set *
watch_task(struct rsci_request_room *room, const struct rsci_realm_request_set *requests,
           rsc_processor processor, uint32_t task, rsc_event precondition, const void *caller)
{
    if (task < FIRST_PROGRAMS_TASK && !rsci_is_in_program(caller))
        return requests;
    struct rsci_launch launch = {.type = RSC_OP_TYPE_TASK,
                                 .task = task,
                                 .precondition = precondition,
                                 .processor = processor};
    return rsci_watch(room, requests, launch, caller);
}

RSCI_HOOK("_ZNK5Realm9Processor5spawnEjPKvmRKNS_19ProfilingRequestSetENS_5EventEi", rsc_event,
          spawn_with_requests, const rsc_processor *processor, uint32_t task, const void *arguments,
          size_t size, const struct rsci_realm_request_set *requests, rsc_event precondition,
          int priority)
{
    struct rsci_request_room room;
    if (rsci_operations_at(RSC_LEVEL_SUMMARY))
        requests = watch_task(&room, requests, *processor, task, precondition, RSCI_RETURN_ADDRESS);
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
    struct rsci_request_room room;
    const struct rsci_realm_request_set *requests =
        rsci_operations_at(RSC_LEVEL_SUMMARY)
            ? watch_task(&room, NULL, *processor, task, precondition, RSCI_RETURN_ADDRESS)
            : NULL;
    if (requests)
        return RSCI_ORIGINAL(spawn_with_requests)(processor, task, arguments, size, requests,
                                                  precondition, priority);
    return RSCI_ORIGINAL(spawn)(processor, task, arguments, size, precondition, priority);
}

RSCI_HOOK("realm_processor_spawn", int, processor_spawn, void *runtime, rsc_processor processor,
          uint32_t task, const void *arguments, size_t size,
          const struct rsci_realm_request_set *requests, rsc_event precondition, int priority,
          rsc_event *finish)
{
    struct rsci_request_room room;
    if (rsci_operations_at(RSC_LEVEL_SUMMARY))
        requests = watch_task(&room, requests, processor, task, precondition, RSCI_RETURN_ADDRESS);
    return RSCI_ORIGINAL(processor_spawn)(runtime, processor, task, arguments, size, requests,
                                          precondition, priority, finish);
}

void rsci_spawn_probe(rsc_processor processor, rsc_event precondition,
                      const struct rsci_question *question)
{
    struct rsci_request_room room;
    RSCI_ORIGINAL(spawn_with_requests)
    (&processor, RSCI_NO_OP_TASK, NULL, 0, rsci_request_add(&room, NULL, question), precondition,
     INT_MAX / 2);
}
