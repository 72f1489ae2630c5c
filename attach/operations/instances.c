/* The calls that make an instance. Realm answers about its release too, so that needs no hook. */
#include "attach/library.h"
#include "attach/operations/caller.h"
#include "attach/operations/events.h"
#include "attach/operations/operations.h"

struct creation {
    struct rsci_request_room rooms[2];
    rsc_event precondition;
    const void *caller; /* NULL if it is not watched */
};

static const struct rsci_realm_request_set *begin(struct creation *creation,
                                                  const struct rsci_realm_request_set *set,
                                                  rsc_event precondition, const void *caller)
{
    creation->caller = NULL;
    /* One overload may call another. */
    if (!rsci_operations_at(RSC_LEVEL_SAMPLED) || rsci_requests_have(set, RSCI_CONSUMER_OPERATIONS))
        return set;
    creation->precondition = precondition;
    creation->caller = caller;
    struct rsci_launch allocation = {.type = RSC_OP_TYPE_ALLOCATION, .precondition = precondition};
    set = rsci_watch(&creation->rooms[0], set, allocation, caller);
    return rsci_watch(&creation->rooms[1], set, (struct rsci_launch){.type = RSC_OP_TYPE_RELEASE},
                      NULL);
}

/* No answer names the event at which the instance is ready. */
static rsc_event end(const struct creation *creation, rsc_event ready)
{
    if (creation->caller && ready && ready != creation->precondition)
        rsci_event_follows(ready, creation->precondition, creation->caller);
    return ready;
}

#define CREATE "_ZN5Realm14RegionInstance15create_instanceERS0_NS_6MemoryE"
#define CREATE_EXTERNAL "_ZN5Realm14RegionInstance24create_external_instanceERS0_NS_6MemoryE"
#define GIVEN_LAYOUT "PNS_21InstanceLayoutGenericE"
#define LENT_LAYOUT "RKNS_21InstanceLayoutGenericE"
#define REQUESTS "RKNS_19ProfilingRequestSetENS_5EventE"

#define CREATE_HOOK(name, layout_type)                                                           \
    RSCI_HOOK(CREATE layout_type REQUESTS, rsc_event, name, rsc_instance *instance,              \
              rsc_memory memory, void *layout, const struct rsci_realm_request_set *set,         \
              rsc_event precondition)                                                            \
    {                                                                                            \
        struct creation creation;                                                                \
        set = begin(&creation, set, precondition, RSCI_RETURN_ADDRESS);                          \
        return end(&creation, RSCI_ORIGINAL(name)(instance, memory, layout, set, precondition)); \
    }

#define CREATE_EXTERNAL_HOOK(name, layout_type)                                                    \
    RSCI_HOOK(CREATE_EXTERNAL layout_type "RKNS_24ExternalInstanceResourceE" REQUESTS, rsc_event,  \
              name, rsc_instance *instance, rsc_memory memory, void *layout, const void *resource, \
              const struct rsci_realm_request_set *set, rsc_event precondition)                    \
    {                                                                                              \
        struct creation creation;                                                                  \
        set = begin(&creation, set, precondition, RSCI_RETURN_ADDRESS);                            \
        return end(&creation,                                                                      \
                   RSCI_ORIGINAL(name)(instance, memory, layout, resource, set, precondition));    \
    }

CREATE_HOOK(create_given, GIVEN_LAYOUT)
CREATE_HOOK(create_lent, LENT_LAYOUT)
CREATE_EXTERNAL_HOOK(create_external_given, GIVEN_LAYOUT)
CREATE_EXTERNAL_HOOK(create_external_lent, LENT_LAYOUT)

RSCI_HOOK("realm_region_instance_create", int, instance_create, void *runtime,
          const void *parameters, const struct rsci_realm_request_set *set, rsc_event precondition,
          rsc_instance *instance, rsc_event *ready)
{
    struct creation creation;
    set = begin(&creation, set, precondition, RSCI_RETURN_ADDRESS);
    int status =
        RSCI_ORIGINAL(instance_create)(runtime, parameters, set, precondition, instance, ready);
    if (status == 0 && ready)
        end(&creation, *ready);
    return status;
}
