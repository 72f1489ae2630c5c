#include "runtime/barrier/broadcast.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/barrier/owner.h"
#include "runtime/messages.h"
#include "runtime/state.h"

/* A node that first asks after a million generations gets them in many notices, not one huge one.
 */
#define MOST_NOTICE_BYTES (64 * RSCI_KIB)

struct subscriber {
    uint32_t node;
    uint32_t wanted;
    uint32_t told;
};

void rsci_broadcast_relay(rsc_rt *rt, struct rsci_barrier_notice notice, const uint32_t *nodes,
                          size_t count, struct rsc_bytes generations)
{
    for (size_t branches = rt->options.barrier_radix; count > 0; branches--) {
        size_t share = (count + branches - 1) / branches;
        notice.relays = share - 1;
        rsci_tell(rt, (struct rsci_send){.node = nodes[0],
                                         .kind = RSCI_MESSAGE_BARRIER_TRIGGER,
                                         .args = &notice,
                                         .payload = {nodes + 1, notice.relays * sizeof *nodes},
                                         .more_payload = generations});
        nodes += share;
        count -= share;
    }
}

/* Sends the generations from `first` to the latest. Only the latest has a time. */
static void notify_locked(rsc_rt *rt, const struct rsci_barrier *barrier, uint32_t first,
                          int64_t triggered_ns, const uint32_t *nodes, size_t count)
{
    size_t stride = 1 + barrier->value_bytes;
    while (first <= barrier->reached) {
        uint32_t left = barrier->reached - first + 1;
        uint32_t generations = (uint32_t)RSCI_MIN(left, MOST_NOTICE_BYTES / stride);
        struct rsci_barrier_notice notice = {barrier->id + first, generations, barrier->value_bytes,
                                             generations == left ? triggered_ns : INT64_MIN, 0};
        char *entries = rsci_must_have(rt, malloc(generations * stride));
        for (char *entry = entries; entry < entries + generations * stride;
             entry += stride, first++) {
            entry[0] = (char)(rsci_barrier_outcome_locked(barrier, first) == RSCI_POISONED);
            if (barrier->results)
                memcpy(entry + 1, rsci_series_at(barrier->results, first - 1),
                       barrier->value_bytes);
        }
        rsci_broadcast_relay(rt, notice, nodes, count,
                             (struct rsc_bytes){entries, generations * stride});
        free(entries);
    }
}

bool rsci_broadcast_is_awaited_locked(const struct rsci_barrier *barrier)
{
    size_t cursor = 0;
    for (const struct subscriber *subscriber;
         (subscriber = rsci_map_next(&barrier->owner->subscribers, &cursor));) {
        if (subscriber->wanted > barrier->reached)
            return true;
    }
    return false;
}

void rsci_broadcast_trigger_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t first,
                                   int64_t triggered_ns)
{
    struct rsci_map *subscribers = &barrier->owner->subscribers;
    if (subscribers->count == 0)
        return;
    uint32_t *nodes = rsci_must_have(rt, malloc(subscribers->count * sizeof *nodes));
    size_t count = 0;
    size_t cursor = 0;
    for (struct subscriber *subscriber; (subscriber = rsci_map_next(subscribers, &cursor));) {
        if (subscriber->wanted < first)
            continue;
        nodes[count++] = subscriber->node;
        subscriber->told = barrier->reached;
    }
    if (count > 0)
        notify_locked(rt, barrier, first, triggered_ns, nodes, count);
    free(nodes);
}

static void tell_end_locked(rsc_rt *rt, const struct rsci_barrier *barrier, uint32_t node)
{
    struct rsci_event_news news = {.event = barrier->id + barrier->reached};
    rsci_tell(rt, (struct rsci_send){.node = node,
                                     .kind = RSCI_MESSAGE_BARRIER_ENDED,
                                     .args = &news,
                                     .payload = rsci_buffer_bytes(&barrier->poisoned)});
}

void rsci_broadcast_end_locked(rsc_rt *rt, const struct rsci_barrier *barrier)
{
    size_t cursor = 0;
    for (struct subscriber *subscriber;
         (subscriber = rsci_map_next(&barrier->owner->subscribers, &cursor));)
        tell_end_locked(rt, barrier, subscriber->node);
}

static void subscribe_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t node,
                             uint32_t wanted)
{
    struct subscriber *subscriber = rsci_map_get(&barrier->owner->subscribers, node + 1);
    if (!subscriber) {
        subscriber = rsci_must_have(rt, calloc(1, sizeof *subscriber));
        subscriber->node = node;
        rsci_must_put(rt, &barrier->owner->subscribers, node + 1, subscriber);
    }
    subscriber->wanted = wanted;
    notify_locked(rt, barrier, subscriber->told + 1, INT64_MIN, &node, 1);
    subscriber->told = barrier->reached;
}

void rsci_barrier_on_subscribe(void *context, const struct rsci_message *message)
{
    rsc_rt *rt = context;
    rsc_event event = ((const struct rsci_event_news *)message->args)->event;
    const struct rsci_barrier never_was = {.id = rsci_without_generation(event)};
    bool exists = rsci_barrier_check(rt, event) == RSC_OK;
    pthread_mutex_lock(&rt->barriers.lock);
    struct rsci_barrier *barrier = exists ? rsci_barrier_find_locked(rt, event) : NULL;
    if (barrier && barrier->owner)
        subscribe_locked(rt, barrier, message->source, rsci_generation_of(event));
    else
        tell_end_locked(rt, barrier ? barrier : &never_was, message->source);
    pthread_mutex_unlock(&rt->barriers.lock);
}
