/* Our measurements in the program's own ProfilingRequests. An operation takes in a copy of its
 * requests on the rank where it will run, and each that wishes for ours gets a stopwatch there. */
#include "attach/requests/requests.h"

#include <pthread.h>

#include "attach/layer.h"
#include "attach/library.h"
#include "attach/requests/delivery.h"
#include "attach/requests/splice.h"
#include "base/counter.h"
#include "base/map.h"

static struct {
    _Atomic(rsc_profiler *) profiler; /* while the layer is on; its release publishes delivery.c */
    pthread_mutex_t lock;
    struct rsci_map stopwatches; /* by the request's address */
    /* Spares other programs the lock. Relaxed: Realm orders the calls about any one request. */
    rsci_counter count;
} layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

static rsc_stopwatch *take_stopwatch(const struct rsci_realm_request *request)
{
    if (RSCI_LIKELY(rsci_counter_get(&layer.count) == 0))
        return NULL;
    pthread_mutex_lock(&layer.lock);
    rsc_stopwatch *stopwatch = rsci_map_remove(&layer.stopwatches, (uintptr_t)request);
    rsci_counter_set(&layer.count, layer.stopwatches.count);
    pthread_mutex_unlock(&layer.lock);
    return stopwatch;
}

static void start_stopwatch(rsc_profiler *profiler, const struct rsci_realm_request *request)
{
    struct rsci_wishes wishes = rsci_wishes_of(request);
    rsc_stopwatch *stopwatch;
    if (wishes.count == 0 ||
        rsc_stopwatch_start(profiler, wishes.numbers, wishes.count, &stopwatch) != RSC_OK)
        return;
    rsc_stopwatch_destroy(take_stopwatch(request)); /* if it is taken in a second time */
    pthread_mutex_lock(&layer.lock);
    rsc_status status = rsci_map_put(&layer.stopwatches, (uintptr_t)request, stopwatch);
    rsci_counter_set(&layer.count, layer.stopwatches.count);
    pthread_mutex_unlock(&layer.lock);
    if (status != RSC_OK)
        rsc_stopwatch_destroy(stopwatch);
}

/* Apart from the hook, which every operation passes and few have a request for. */
__attribute__((noinline)) static void start_stopwatches(const struct rsci_realm_request_set *set)
{
    rsc_profiler *profiler = atomic_load_explicit(&layer.profiler, memory_order_acquire);
    for (size_t i = 0; profiler && set->begin + i != set->end; i++)
        start_stopwatch(profiler, set->begin[i]);
}

RSCI_HOOK("_ZN5Realm30ProfilingMeasurementCollection15import_requestsERKNS_19ProfilingRequestSetE",
          void, import_requests, void *collection, const struct rsci_realm_request_set *requests)
{
    if (RSCI_UNLIKELY(requests->begin != requests->end))
        start_stopwatches(requests);
    RSCI_ORIGINAL(import_requests)(collection, requests);
}

/* Not every request is answered: an operation may move to another rank, say. */
RSCI_HOOK("_ZN5Realm16ProfilingRequestD1Ev", void, destroy_request,
          struct rsci_realm_request *request)
{
    rsc_stopwatch_destroy(take_stopwatch(request));
    RSCI_ORIGINAL(destroy_request)(request);
}

static void drop_stopwatches(const struct rsci_realm_request_set *set)
{
    for (size_t i = 0; rsci_counter_get(&layer.count) > 0 && set->begin + i != set->end; i++)
        rsc_stopwatch_destroy(take_stopwatch(set->begin[i]));
}

RSCI_OUTER_HOOK("_ZN5Realm19ProfilingRequestSetD1Ev", void, destroy_set,
                struct rsci_realm_request_set *set)
{
    drop_stopwatches(set);
    RSCI_ORIGINAL(destroy_set)(set);
}

RSCI_OUTER_HOOK("_ZN5Realm19ProfilingRequestSet5clearEv", void, clear_set,
                struct rsci_realm_request_set *set)
{
    drop_stopwatches(set);
    RSCI_ORIGINAL(clear_set)(set);
}

bool rsci_requests_answer(const void *collection, const struct rsci_realm_request *request)
{
    rsc_stopwatch *stopwatch = take_stopwatch(request);
    if (RSCI_LIKELY(!stopwatch))
        return false;
    struct rsc_bytes ours;
    struct rsci_buffer response = {0};
    bool is_formed = rsc_stopwatch_read(stopwatch, &ours) == RSC_OK &&
                     rsci_splice(collection, request, ours, &response);
    rsc_stopwatch_destroy(stopwatch);
    if (is_formed)
        rsci_delivery_spawn(request->processor, request->task, request->priority,
                            rsci_buffer_bytes(&response));
    rsci_buffer_fini(&response);
    return is_formed;
}

static const char *describe(struct rsc_host *host)
{
    const char *failure = rsci_requests_check();
    if (!failure)
        failure = rsci_splice_check();
    if (!failure && !rsci_delivery_describe(host))
        failure = "this Realm hides its spawn";
    return failure;
}

static const char *start(rsc_profiler *profiler)
{
    atomic_store_explicit(&layer.profiler, profiler, memory_order_release);
    return NULL;
}

static void release(void *stopwatch)
{
    rsc_stopwatch_destroy(stopwatch);
}

static void stop(void)
{
    atomic_store_explicit(&layer.profiler, NULL, memory_order_relaxed);
    pthread_mutex_lock(&layer.lock);
    rsci_map_fini(&layer.stopwatches, release);
    rsci_counter_set(&layer.count, 0);
    pthread_mutex_unlock(&layer.lock);
}

const struct rsci_layer rsci_requests_layer = {
    .name = "the program's requests", .describe = describe, .start = start, .stop = stop};
