#include "attach/operations/operations.h"

#include <stdlib.h>
#include <string.h>

#include "attach/clock.h"
#include "attach/layer.h"
#include "attach/operations/answers.h"
#include "attach/operations/caller.h"
#include "attach/operations/events.h"
#include "attach/operations/processors.h"

enum {
    PROCESSORS_WITH_RINGS = 2 /* their number is not known in time; the rest share one */
};

_Atomic(rsc_profiler *) rsci_operations_profiler;

static bool legion_profiles;

static void see_flag(const char *flag, const char *value)
{
    if (strcmp(flag, "-lg:prof") == 0 || strcmp(flag, "-hl:prof") == 0)
        legion_profiles = strtol(value, NULL, 10) > 0;
}

static void see_variable(const char *name)
{
    static const char separators[] = " \t\n'\"";
    const char *value = getenv(name);
    char *words = value ? strdup(value) : NULL;
    char *rest;
    const char *flag = words ? strtok_r(words, separators, &rest) : NULL;
    for (const char *next; flag && (next = strtok_r(NULL, separators, &rest)); flag = next)
        see_flag(flag, next);
    free(words);
}

/* The last one counts, and those of the variables go before the program's own. */
void rsci_operations_see_arguments(int argc, char *const *argv)
{
    see_variable("REALM_DEFAULT_ARGS");
    see_variable("LEGION_DEFAULT_ARGS");
    for (int i = 1; i + 1 < argc; i++)
        see_flag(argv[i], argv[i + 1]);
}

/* None is a status, since Realm treats a failure differently if anyone asks for that. */
static struct rsci_question question_about(const struct rsci_launch *launch)
{
    struct rsci_question question = {RSCI_CONSUMER_OPERATIONS, {0}, RSC_BYTES(*launch)};
    int32_t *id = question.ids;
    if (launch->type == RSC_OP_TYPE_RELEASE)
        *id++ = RSCI_REALM_INSTANCE_TIMELINE;
    if (launch->type == RSC_OP_TYPE_ALLOCATION || launch->type == RSC_OP_TYPE_RELEASE) {
        *id = RSCI_REALM_INSTANCE_MEMORY_USAGE;
        return question;
    }
    *id++ = RSCI_REALM_TIMELINE;
    *id++ = launch->type == RSC_OP_TYPE_TASK ? RSCI_REALM_EVENT_WAITS : RSCI_REALM_MEMORY_USAGE;
    if (rsci_is_processor_group(launch->processor))
        *id++ = RSCI_REALM_PROCESSOR;
    if (!launch->ticket)
        *id = RSCI_REALM_FINISH_EVENT;
    return question;
}

const struct rsci_realm_request_set *rsci_watch(struct rsci_request_room *room,
                                                const struct rsci_realm_request_set *theirs,
                                                struct rsci_launch launch, const void *caller)
{
    launch.called_ns = rsci_realm_now_ns();
    launch.creator = rsci_calling_task(caller);
    struct rsci_question question = question_about(&launch);
    return rsci_request_add(room, theirs, &question);
}

static const char *describe(struct rsc_host *host)
{
    const char *failure = rsci_callers_init() && rsci_events_init() && rsci_processors_init()
                              ? rsci_requests_check()
                              : "this Realm hides its tasks, events or processors";
    if (failure || legion_profiles)
        host->least_levels[RSC_DOMAIN_OPS] = RSC_NO_LEVEL_SERVES;
    else
        host->recorders += PROCESSORS_WITH_RINGS;
    return failure;
}

static const char *start(rsc_profiler *profiler)
{
    if (legion_profiles)
        return rsc_level_get(profiler, RSC_DOMAIN_OPS) == RSC_LEVEL_OFF
                   ? NULL
                   : "Legion's profiler has them (-lg:prof)";
    rsci_consumer_set(RSCI_CONSUMER_OPERATIONS, rsci_take_answer);
    atomic_store_explicit(&rsci_operations_profiler, profiler, memory_order_release);
    return NULL;
}

static void stop(void)
{
    atomic_store_explicit(&rsci_operations_profiler, NULL, memory_order_relaxed);
    rsci_processors_close();
}

const struct rsci_layer rsci_operations_layer = {
    .name = "operations", .describe = describe, .start = start, .stop = stop};
