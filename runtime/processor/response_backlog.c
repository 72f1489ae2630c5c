#include "runtime/processor/response_backlog.h"

#include <inttypes.h>

#include "runtime/messages.h"
#include "runtime/processor/processor.h"
#include "runtime/state.h"

void rsci_clogged_processors_init(struct rsci_clogged_processors *clogged)
{
    pthread_mutex_init(&clogged->lock, NULL);
}

void rsci_clogged_processors_fini(struct rsci_clogged_processors *clogged)
{
    rsci_map_fini(&clogged->processors, NULL);
    pthread_mutex_destroy(&clogged->lock);
}

/* The news is sent under the lock, so that it goes in order. */
void rsci_response_backlog_review_locked(struct rsci_processor *processor)
{
    rsc_rt *rt = processor->rt;
    bool was_clogged = atomic_load_explicit(&processor->is_clogged, memory_order_relaxed);
    uint64_t most_bytes = rt->options.response_bytes / (was_clogged ? 2 : 1);
    bool is_clogged = processor->ready.response_bytes > most_bytes;
    if (is_clogged == was_clogged)
        return;
    atomic_store_explicit(&processor->is_clogged, is_clogged, memory_order_relaxed);
    for (uint32_t node = 0; node < rt->nodes; node++) {
        if (node != rt->node)
            rsci_tell_news(rt, node, RSCI_MESSAGE_RESPONSE_BACKLOG, processor->id, is_clogged);
    }
}

void rsci_response_backlog_on_news(void *context, const struct rsci_message *message)
{
    rsc_rt *rt = context;
    const struct rsci_event_news *news = message->args;
    pthread_mutex_lock(&rt->clogged.lock);
    if (news->outcome)
        rsci_must_put(rt, &rt->clogged.processors, news->event, rt);
    else
        rsci_map_remove(&rt->clogged.processors, news->event);
    rsci_counter_set(&rt->clogged.count, rt->clogged.processors.count);
    pthread_mutex_unlock(&rt->clogged.lock);
}

static bool is_clogged(rsc_rt *rt, rsc_processor processor)
{
    if (rsci_resource_node(processor) == rt->node)
        return atomic_load_explicit(&rt->processors[rsci_resource_index(processor)].is_clogged,
                                    memory_order_relaxed);
    if (rsci_counter_get(&rt->clogged.count) == 0)
        return false;
    pthread_mutex_lock(&rt->clogged.lock);
    bool is_listed = rsci_map_get(&rt->clogged.processors, processor) != NULL;
    pthread_mutex_unlock(&rt->clogged.lock);
    return is_listed;
}

rsc_status rsci_response_backlog_check(rsc_rt *rt, rsc_processor processor)
{
    if (is_clogged(rt, processor))
        return RSCI_FAIL(RSC_ERR_LIMIT,
                         "processor %#" PRIx64
                         " has more responses to run than -ll:responses allows",
                         processor);
    return RSC_OK;
}
