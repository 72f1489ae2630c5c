/* Where barriers show: the program's calls, and the messages that reach this rank. */
#include <string.h>

#include "attach/alarm.h"
#include "attach/barriers/watching.h"
#include "attach/layer.h"
#include "attach/library.h"
#include "attach/messages/names.h"
#include "attach/operations/caller.h"
#include "base/status.h"

/* ---- Calls ---- */

RSCI_HOOK(RSCI_CREATE_BARRIER_SYMBOL, struct rsci_realm_barrier, create_barrier,
          unsigned expected_arrivals, int reduction, const void *value, size_t value_bytes)
{
    struct rsci_realm_barrier barrier =
        RSCI_ORIGINAL(create_barrier)(expected_arrivals, reduction, value, value_bytes);
    if (rsci_is_barrier(barrier.event))
        rsci_barrier_made(barrier.event, expected_arrivals);
    return barrier;
}

RSCI_HOOK(RSCI_ARRIVE_SYMBOL, void, arrive, const struct rsci_realm_barrier *barrier,
          unsigned count, rsc_event precondition, const void *value, size_t value_bytes)
{
    uint64_t called = rsci_barriers_call();
    if (called)
        rsci_barrier_adjusted(barrier->event, -(int64_t)count, precondition,
                              rsci_calling_task(RSCI_RETURN_ADDRESS), called);
    RSCI_ORIGINAL(arrive)(barrier, count, precondition, value, value_bytes);
}

RSCI_HOOK("_ZNK5Realm7Barrier19alter_arrival_countEi", struct rsci_realm_barrier,
          alter_arrival_count, const struct rsci_realm_barrier *barrier, int change)
{
    uint64_t called = rsci_barriers_call();
    if (called)
        rsci_barrier_adjusted(barrier->event, change, RSC_NO_EVENT,
                              rsci_calling_task(RSCI_RETURN_ADDRESS), called);
    return RSCI_ORIGINAL(alter_arrival_count)(barrier, change);
}

/* ---- Messages ---- */

/* These mirror the headers of Realm's. */

struct adjustment {
    int32_t sender;
    int32_t was_forwarded;
    int32_t change;
    struct rsci_realm_barrier barrier;
    rsc_event precondition;
};

struct subscription {
    int32_t subscriber;
    uint64_t barrier;
    uint32_t generation;
    bool was_forwarded;
};

struct notice {
    uint64_t barrier;
    uint32_t generation;
    uint32_t others[5];
};

/* False unless it is wanted, and has the size that we know with a barrier in its place. */
static bool read_header(const struct rsci_arrived_message *message, void *header, size_t bytes,
                        const uint64_t *barrier)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!rsci_barriers_call())
        return false;
    if (message->header_bytes == bytes) {
        memcpy(header, message->header, bytes);
        if (rsci_is_barrier(*barrier))
            return true;
    }
    if (!atomic_flag_test_and_set(&has_warned))
        rsci_warn("barriers are not measured in full: a message is laid out in an unknown way");
    return false;
}

static void see_adjustment(const struct rsci_arrived_message *message)
{
    struct adjustment header = {0};
    if (read_header(message, &header, sizeof header, &header.barrier.event))
        rsci_barrier_adjusted_by((uint32_t)header.sender, header.barrier.event, header.change,
                                 header.precondition);
}

static void see_subscription(const struct rsci_arrived_message *message)
{
    struct subscription header = {0};
    if (read_header(message, &header, sizeof header, &header.barrier))
        rsci_barrier_subscribed((uint32_t)header.subscriber, header.barrier, header.generation);
}

static void see_notice(const struct rsci_arrived_message *message)
{
    struct notice header = {0};
    if (read_header(message, &header, sizeof header, &header.barrier))
        rsci_barrier_notified(header.barrier, header.generation);
}

/* ---- The layer ---- */

#define UNSEEN "their messages cannot be seen"

static const char *describe(struct rsc_host *host)
{
    const char *failure = rsci_callers_init() ? rsci_barriers_check()
                                              : "this Realm does not say which task is running";
    if (host->nodes > 1 && host->least_levels[RSC_DOMAIN_NETWORK] == RSC_NO_LEVEL_SERVES)
        failure = UNSEEN;
    host->least_levels[RSC_DOMAIN_BARRIER] = failure ? RSC_NO_LEVEL_SERVES : RSC_LEVEL_SAMPLED;
    return failure;
}

static const char *start(rsc_profiler *profiler)
{
    if (rsci_realm_nodes() > 1 &&
        !(rsci_message_watch("BarrierAdjustMessage", see_adjustment) &&
          rsci_message_watch("BarrierSubscribeMessage", see_subscription) &&
          rsci_message_watch("BarrierTriggerMessage", see_notice)))
        return UNSEEN;
    rsci_barriers_start(profiler);
    return NULL;
}

const struct rsci_layer rsci_barriers_layer = {
    .name = "barriers",
    .describe = describe,
    .start = start,
    .stop = rsci_barriers_stop,
};
