/* Every copy and fill goes through IndexSpace<N, T>::copy() with indirections, those of the C API
 * too. It is a function for each dimension and type of coordinate. */
#include "attach/library.h"
#include "attach/operations/caller.h"
#include "attach/operations/operations.h"

/* Of CopySrcDstField, which starts with its instance, or of pointers to indirections. */
struct vector {
    const rsc_instance *begin, *end;
};

#define COPY_PARAMETERS                                                              \
    const void *space, const struct vector *sources, const struct vector *targets,   \
        const struct vector *indirections, const struct rsci_realm_request_set *set, \
        rsc_event precondition, int priority
#define COPY_ARGUMENTS space, sources, targets, indirections, set, precondition, priority

static rsc_instance first_of(const struct vector *fields)
{
    return fields->begin != fields->end ? *fields->begin : 0;
}

static rsc_event watch_copy(COPY_PARAMETERS, rsc_event (*original)(COPY_PARAMETERS),
                            const void *caller)
{
    struct rsci_request_room room;
    /* One overload may call the other. */
    if (rsci_operations_at(RSC_LEVEL_SAMPLED) &&
        !rsci_requests_have(set, RSCI_CONSUMER_OPERATIONS)) {
        bool is_fill = !first_of(sources) && indirections->begin == indirections->end;
        struct rsci_launch launch = {.type = is_fill ? RSC_OP_TYPE_FILL : RSC_OP_TYPE_COPY,
                                     .precondition = precondition,
                                     .source = first_of(sources),
                                     .target = first_of(targets)};
        set = rsci_watch(&room, set, launch, caller);
    }
    return original(COPY_ARGUMENTS);
}

#define COPY_HOOK(name, N, T, fields, allocator)                                     \
    RSCI_HOOK("_ZNK5Realm10IndexSpaceILi" #N "E" #T "E4copyE" fields                 \
              "RKS2_IPKNS_15CopyIndirectionILi" #N "E" #T "E4BaseESaI" allocator     \
              "EERKNS_19ProfilingRequestSetENS_5EventEi",                            \
              rsc_event, name, COPY_PARAMETERS)                                      \
    {                                                                                \
        return watch_copy(COPY_ARGUMENTS, RSCI_ORIGINAL(name), RSCI_RETURN_ADDRESS); \
    }

/* The fields are lent, or in newer releases moved. */
#define OVERLOADS(N, T)                                                                 \
    COPY_HOOK(copy_##N##T, N, T, "RKSt6vectorINS_15CopySrcDstFieldESaIS3_EES7_", "SC_") \
    COPY_HOOK(copy_moved_##N##T, N, T, "OSt6vectorINS_15CopySrcDstFieldESaIS3_EES6_", "SB_")

/* int, unsigned and long long */
#define DIMENSION(N) OVERLOADS(N, i) OVERLOADS(N, j) OVERLOADS(N, x)

DIMENSION(1)
DIMENSION(2)
DIMENSION(3)
DIMENSION(4)
DIMENSION(5)
DIMENSION(6)
DIMENSION(7)
DIMENSION(8)
DIMENSION(9)

RSCI_HOOK("realm_region_instance_copy", int, instance_copy, void *runtime, const void *parameters,
          const void *set, rsc_event precondition, int priority, rsc_event *finish)
{
    if (rsci_operations_at(RSC_LEVEL_SAMPLED))
        rsci_caller_pass_on(RSCI_RETURN_ADDRESS);
    int status =
        RSCI_ORIGINAL(instance_copy)(runtime, parameters, set, precondition, priority, finish);
    rsci_caller_pass_on(NULL);
    return status;
}
