/* Other nodes' events: subscribing to them, and answering subscriptions. */
#include <stdlib.h>

#include "runtime/event/slot.h"
#include "runtime/messages.h"

/* An outcome in an update only: the owner has issued no such event. */
enum {
    NO_SUCH_EVENT = RSCI_ABANDONED + 1
};

struct copy {
    uint64_t id;
    struct rsci_event_past past;
    uint32_t subscribed; /* the generation that was last asked about */
    uint32_t refused;    /* the one that last turned out not to exist */
};

struct subscriber {
    struct rsci_waiter waiter;
    rsc_event event;
    uint32_t node;
};

static struct copy *copy_of_locked(rsc_rt *rt, struct rsci_event_shard *shard, rsc_event event)
{
    struct copy *copy = rsci_map_get(&shard->copies, rsci_without_generation(event));
    if (copy)
        return copy;
    copy = rsci_must_have(rt, calloc(1, sizeof *copy));
    copy->id = rsci_without_generation(event);
    rsci_list_init(&copy->past.waiters);
    rsci_must_put(rt, &shard->copies, copy->id, copy);
    return copy;
}

enum rsci_outcome rsci_remote_event_await(rsc_rt *rt, rsc_event event, struct rsci_waiter *waiter)
{
    struct rsci_event_shard *shard = rsci_shard_of(rt, event);
    uint32_t generation = rsci_generation_of(event);
    pthread_mutex_lock(&shard->lock);
    struct copy *copy = copy_of_locked(rt, shard, event);
    enum rsci_outcome outcome = generation == copy->refused
                                    ? RSCI_POISONED
                                    : rsci_past_await_locked(rt, &copy->past, generation, waiter);
    bool subscribes = outcome == RSCI_PENDING && copy->subscribed != generation;
    if (subscribes)
        copy->subscribed = generation;
    pthread_mutex_unlock(&shard->lock);
    if (subscribes)
        rsci_tell_news(rt, rsci_event_node(event), RSCI_MESSAGE_EVENT_SUBSCRIBE, event,
                       RSCI_PENDING);
    return outcome;
}

static void update_subscriber(rsc_rt *rt, struct rsci_waiter *waiter)
{
    struct subscriber *subscriber = RSCI_CONTAINER(waiter, struct subscriber, waiter);
    if (waiter->outcome != RSCI_ABANDONED)
        rsci_tell_news(rt, subscriber->node, RSCI_MESSAGE_EVENT_UPDATE, subscriber->event,
                       waiter->outcome);
    free(subscriber);
}

static const struct rsci_waiter_type subscriber_type = {update_subscriber, NULL};

void rsci_event_on_subscribe(void *context, const struct rsci_message *message)
{
    rsc_rt *rt = context;
    rsc_event event = ((const struct rsci_event_news *)message->args)->event;
    if (rsci_event_check(rt, event) != RSC_OK) {
        rsci_tell_news(rt, message->source, RSCI_MESSAGE_EVENT_UPDATE, event, NO_SUCH_EVENT);
        return;
    }
    struct subscriber *subscriber = rsci_must_have(rt, malloc(sizeof *subscriber));
    *subscriber = (struct subscriber){
        .waiter.type = &subscriber_type, .event = event, .node = message->source};
    rsci_event_then(rt, event, &subscriber->waiter);
}

static void refuse_locked(struct copy *copy, uint32_t generation, struct rsci_list *due)
{
    copy->refused = generation;
    RSCI_LIST_EACH (waiter, &copy->past.waiters, struct rsci_waiter, link) {
        if (waiter->generation != generation)
            continue;
        waiter->outcome = RSCI_POISONED;
        rsci_list_remove(&waiter->link);
        rsci_list_append(due, &waiter->link);
    }
}

void rsci_event_on_update(void *context, const struct rsci_message *message)
{
    rsc_rt *rt = context;
    const struct rsci_event_news *news = message->args;
    struct rsci_event_shard *shard = rsci_shard_of(rt, news->event);
    uint32_t generation = rsci_generation_of(news->event);
    struct rsci_list due;
    rsci_list_init(&due);
    pthread_mutex_lock(&shard->lock);
    struct copy *copy = copy_of_locked(rt, shard, news->event);
    if (news->outcome == NO_SUCH_EVENT)
        refuse_locked(copy, generation, &due);
    else if (generation > copy->past.triggered)
        rsci_past_advance_locked(&copy->past, generation, (enum rsci_outcome)news->outcome, &due);
    pthread_mutex_unlock(&shard->lock);
    rsci_waiters_fire(rt, &due);
}

void rsci_remote_events_abandon_locked(struct rsci_event_shard *shard, struct rsci_list *due)
{
    size_t cursor = 0;
    for (struct copy *copy; (copy = rsci_map_next(&shard->copies, &cursor));)
        rsci_waiters_release(&copy->past.waiters, RSCI_MAX_GENERATION, RSCI_ABANDONED, due);
}

void rsci_remote_events_take_census_locked(struct rsci_event_shard *shard, rsc_census *census)
{
    size_t cursor = 0;
    for (struct copy *copy; (copy = rsci_map_next(&shard->copies, &cursor));)
        rsci_waiters_take_census(&copy->past.waiters, copy->id, census);
}
