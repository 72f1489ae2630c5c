#include "attach/operations/request.h"

#include <assert.h>
#include <string.h>

#include "attach/library.h"
#include "attach/requests/requests.h"

/* "rscope", the payloads' version, and in the last byte the consumer. */
#define MARK UINT64_C(0x7273636f70650100)

#define SEND_RESPONSE \
    "_ZNK5Realm30ProfilingMeasurementCollection13send_responseERKNS_16ProfilingRequestE"

/* Each is stored with release, after what its layer has set up. */
static _Atomic(rsci_consume) consumers[RSCI_CONSUMERS];

void rsci_consumer_set(enum rsci_consumer consumer, rsci_consume consume)
{
    atomic_store_explicit(&consumers[consumer], consume, memory_order_release);
}

/* A chain to the right is a search tree, which Realm only walks and copies. */
static void chain_ids(struct rsci_tree *tree, struct rsci_id_node *nodes, const int32_t *ids)
{
    *tree = (struct rsci_tree){.head.left = &nodes[0].links};
    struct rsci_tree_links *last = &tree->head;
    for (; tree->count < RSCI_MOST_MEASUREMENTS && ids[tree->count]; tree->count++) {
        struct rsci_id_node *node = &nodes[tree->count];
        *node = (struct rsci_id_node){{.is_black = 1, .parent = last}, ids[tree->count]};
        last->right = &node->links;
        last = &node->links;
    }
    tree->head.parent = &nodes[0].links;
    tree->head.right = last;
}

const struct rsci_realm_request_set *rsci_request_add(struct rsci_request_room *room,
                                                      const struct rsci_realm_request_set *theirs,
                                                      const struct rsci_question *question)
{
    assert(question->ids[0] && question->payload.size <= RSCI_MOST_PAYLOAD_BYTES);
    size_t count = theirs ? (size_t)(theirs->end - theirs->begin) : 0;
    if (count >= RSCI_MOST_REQUESTS)
        return theirs;
    for (size_t i = 0; i < count; i++)
        room->members[i] = theirs->begin[i];
    room->members[count++] = &room->request;
    room->set = (struct rsci_realm_request_set){room->members, room->members + count,
                                                room->members + count};

    uint64_t mark = MARK + question->consumer;
    memcpy(room->payload, &mark, sizeof mark);
    if (question->payload.size)
        memcpy(room->payload + sizeof mark, question->payload.data, question->payload.size);
    room->request = (struct rsci_realm_request){
        .task = RSCI_NO_OP_TASK,
        .payload = room->payload,
        .payload_size = sizeof mark + question->payload.size,
    };
    chain_ids(&room->request.ids, room->nodes, question->ids);
    return &room->set;
}

/* RSCI_CONSUMERS if the payload is not ours. */
static enum rsci_consumer consumer_of(const void *payload, size_t size)
{
    uint64_t mark = 0;
    if (size >= sizeof mark)
        memcpy(&mark, payload, sizeof mark);
    return mark - MARK < RSCI_CONSUMERS ? (enum rsci_consumer)(mark - MARK) : RSCI_CONSUMERS;
}

bool rsci_requests_have(const struct rsci_realm_request_set *set, enum rsci_consumer consumer)
{
    for (size_t i = 0; set && set->begin + i != set->end; i++) {
        if (consumer_of(set->begin[i]->payload, set->begin[i]->payload_size) == consumer)
            return true;
    }
    return false;
}

bool rsci_response_consume(struct rsc_bytes arguments)
{
    struct rsci_response response;
    if (!rsci_response_open(arguments, &response))
        return false;
    enum rsci_consumer consumer = consumer_of(response.payload.data, response.payload.size);
    if (consumer == RSCI_CONSUMERS)
        return false;
    response.payload.data = (const char *)response.payload.data + sizeof(uint64_t);
    response.payload.size -= sizeof(uint64_t);
    rsci_consume consume = atomic_load_explicit(&consumers[consumer], memory_order_acquire);
    if (consume)
        consume(&response);
    return true;
}

/* See Note [Unanswered elsewhere]. The request is the operation's own copy. */
static void respond(const void *measurements, struct rsci_realm_request *request,
                    void (*send)(const void *, struct rsci_realm_request *))
{
    if (rsci_requests_answer(measurements, request))
        return;
    bool is_ours = request->task == RSCI_NO_OP_TASK && !request->processor &&
                   consumer_of(request->payload, request->payload_size) != RSCI_CONSUMERS;
    if (is_ours)
        request->task = RSCI_RESPONSE_TASK;
    send(measurements, request);
    if (is_ours)
        request->task = RSCI_NO_OP_TASK;
}

RSCI_HOOK(SEND_RESPONSE, void, send_response, const void *measurements,
          struct rsci_realm_request *request)
{
    respond(measurements, request, RSCI_ORIGINAL(send_response));
}

static void send_if_due(const void *measurements, struct rsci_realm_request *request);

RSCI_OUTER_HOOK(
    "_ZN5Realm30ProfilingMeasurementCollection14send_responsesERKNS_19ProfilingRequestSetE", void,
    send_responses, const void *measurements, const struct rsci_realm_request_set *set)
{
    for (struct rsci_realm_request **request = set->begin; request != set->end; request++)
        respond(measurements, *request, send_if_due);
}

static void send_if_due(const void *measurements, struct rsci_realm_request *request)
{
    const struct rsci_realm_request_set alone = {&request, &request + 1, &request + 1};
    RSCI_ORIGINAL(send_responses)(measurements, &alone);
}

/* Realm makes a request for us to compare. */
const char *rsci_requests_check(void)
{
    struct rsci_realm_request *(*add)(struct rsci_realm_request_set *, uint64_t, uint32_t,
                                      const void *, size_t, int, bool) =
        rsci_realm_symbol("_ZN5Realm19ProfilingRequestSet11add_requestENS_9ProcessorEjPKvmib");
    void (*destroy)(struct rsci_realm_request_set *) =
        rsci_realm_symbol("_ZN5Realm19ProfilingRequestSetD1Ev");
    if (!add || !destroy || !rsci_realm_symbol(SEND_RESPONSE))
        return "this Realm hides its profiling requests";

    struct rsci_realm_request_set sets[4] = {0}; /* in case one is larger than we know */
    const struct rsci_realm_request *made = add(sets, 11, 12, "payload", 7, 13, true);
    bool is_known = sets->begin && sets->end == sets->begin + 1 && *sets->begin == made &&
                    made->processor == 11 && made->task == 12 && made->priority == 13 &&
                    made->payload_size == 7 && made->ids.head.left == &made->ids.head &&
                    made->ids.head.right == &made->ids.head && made->ids.count == 0;
    destroy(sets);
    return is_known ? NULL : "this Realm's profiling requests are laid out in an unknown way";
}
