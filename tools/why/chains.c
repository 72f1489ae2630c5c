#include "tools/why/chains.h"

#include <string.h>

/* A vertex's `visit` is one of these, or FIRST_DEPTH plus its place on the path. */
enum {
    UNSEEN,
    DONE,
    FIRST_DEPTH
};

enum {
    MOST_CYCLE_STEPS = 4000000 /* looked at for blame; cycles may overlap without end */
};

struct frame {
    struct rsci_vertex *vertex;
    size_t edges_taken;
};

struct search {
    struct rsci_chains *chains;
    uint32_t nodes;
    struct rsci_buffer path; /* of struct frame */
    uint64_t cycle_steps;
};

static size_t depth_of(const struct search *search)
{
    return RSCI_BUFFER_COUNT(&search->path, struct frame);
}

static struct frame *frame_at(const struct search *search, size_t depth)
{
    return &RSCI_BUFFER_ITEMS(&search->path, struct frame)[depth];
}

static void add_step(struct rsci_wait_chain *chain, struct rsci_chain_step step)
{
    *(struct rsci_chain_step *)rsci_array_add(&chain->steps, sizeof step) = step;
}

/* A generation is a step of its own, before the deferred arrival by which the path goes on. */
static void add_steps(struct rsci_wait_chain *chain, const struct frame *frame)
{
    const struct rsci_vertex *vertex = frame->vertex;
    struct rsci_edge edge = frame->edges_taken ? rsci_edge_at(vertex, frame->edges_taken - 1)
                                               : (struct rsci_edge){.entry = vertex->entry};
    if (edge.entry != vertex->entry && rsci_entry_is(vertex->entry, RSC_ENTRY_GENERATION))
        add_step(chain, (struct rsci_chain_step){vertex, vertex->entry, false});
    add_step(chain, (struct rsci_chain_step){vertex, edge.entry, edge.is_guess});
}

static bool is_an_operation(const struct rsci_entry *entry)
{
    return rsci_entry_is_blocked(entry) || rsci_entry_is(entry, RSC_ENTRY_DEFERRED);
}

/* Takes over the nodes. A cycle is told from its first operation on. */
static void keep(struct search *search, enum rsci_chain_end end, size_t from,
                 struct rsci_node_list nodes)
{
    struct rsci_chains *chains = search->chains;
    rsci_node_list_sort(&nodes);
    rsci_node_list_add_all(&chains->blamed[end], &nodes);
    if (chains->found[end]++ >= RSCI_MOST_CHAINS) {
        rsci_node_list_fini(&nodes);
        return;
    }
    struct rsci_wait_chain *chain = &chains->kept[end][chains->found[end] - 1];
    *chain = (struct rsci_wait_chain){.end = end, .nodes = nodes};
    size_t length = depth_of(search) - from;
    size_t first = 0;
    while (end == RSCI_ENDS_IN_CYCLE && first < length &&
           !is_an_operation(frame_at(search, from + first)->vertex->entry))
        first++;
    for (size_t i = 0; i < length; i++)
        add_steps(chain, frame_at(search, from + (first + i) % length));
}

/* The node that merely owns an event of a cycle is to blame only if the cycle has no operation. */
static void note_cycle(struct search *search, size_t from)
{
    if (search->cycle_steps > MOST_CYCLE_STEPS)
        return;
    search->cycle_steps += depth_of(search) - from;
    struct rsci_node_list workers = {0};
    struct rsci_node_list owners = {0};
    for (size_t depth = from; depth < depth_of(search); depth++) {
        const struct frame *frame = frame_at(search, depth);
        const struct rsci_entry *entry = rsci_edge_at(frame->vertex, frame->edges_taken - 1).entry;
        rsci_node_list_add(is_an_operation(entry) ? &workers : &owners, entry->node);
    }
    bool has_workers = rsci_node_list_count(&workers) > 0;
    keep(search, RSCI_ENDS_IN_CYCLE, from, has_workers ? workers : owners);
    rsci_node_list_fini(has_workers ? &owners : &workers);
}

static void note_root(struct search *search, const struct rsci_vertex *root)
{
    const struct rsci_entry *entry = root->entry;
    struct rsci_node_list nodes = {0};
    enum rsci_chain_end end = RSCI_ENDS_IN_WORK;
    switch (entry ? entry->said.entry_type : 0) {
    case RSC_ENTRY_GENERATION:
        end = RSCI_ENDS_IN_ARRIVAL;
        rsci_node_list_add_all(&nodes, &root->absent);
        break;
    case RSC_ENTRY_USER_EVENT:
        end = RSCI_ENDS_IN_USER_EVENT;
        rsci_node_list_add(&nodes, entry->node);
        break;
    case RSC_ENTRY_READY:
    case RSC_ENTRY_RUNNING:
        rsci_node_list_add(&nodes, entry->node);
        break;
    case RSC_ENTRY_SENT: /* but its node did not list it */
        end = RSCI_ENDS_UNKNOWN;
        /* fall through */
    case RSC_ENTRY_ROOM:
        if (entry->said.peer < search->nodes)
            rsci_node_list_add(&nodes, entry->said.peer);
        break;
    default:
        end = RSCI_ENDS_UNKNOWN;
        break;
    }
    keep(search, end, 0, nodes);
}

static bool is_root(const struct rsci_vertex *vertex)
{
    size_t edges = rsci_edge_count(vertex);
    return edges == 0 ||
           (rsci_node_list_count(&vertex->absent) > 0 && !rsci_edge_at(vertex, edges - 1).is_guess);
}

static void enter(struct search *search, struct rsci_vertex *vertex)
{
    vertex->visit = FIRST_DEPTH + depth_of(search);
    *(struct frame *)rsci_array_add(&search->path, sizeof(struct frame)) =
        (struct frame){vertex, 0};
    if (is_root(vertex))
        note_root(search, vertex);
}

static void search_from(struct search *search, struct rsci_vertex *start)
{
    for (enter(search, start); depth_of(search) > 0;) {
        struct frame *top = frame_at(search, depth_of(search) - 1);
        if (top->edges_taken == rsci_edge_count(top->vertex)) {
            top->vertex->visit = DONE;
            search->path.size -= sizeof *top;
            continue;
        }
        struct rsci_vertex *next = rsci_edge_at(top->vertex, top->edges_taken++).to;
        if (next->visit == UNSEEN)
            enter(search, next);
        else if (next->visit != DONE)
            note_cycle(search, next->visit - FIRST_DEPTH);
    }
}

/* Chains read best from a thread of the program. A root that nothing waits for explains nothing. */
static bool starts_in_round(const struct rsci_vertex *vertex, unsigned round)
{
    if (vertex->visit != UNSEEN || rsci_edge_count(vertex) == 0 || rsci_edge_at(vertex, 0).is_guess)
        return false;
    return round == 0 ? rsci_entry_is(vertex->entry, RSC_ENTRY_THREAD)
                      : round > 1 || !vertex->is_awaited;
}

/* One edge backwards. */
struct waiter {
    struct rsci_vertex *vertex;
    size_t next; /* of the same event, from 1 */
};

/* Afterwards a vertex's `visit` is the number of its first waiter, from 1. */
static struct rsci_buffer reverse_edges(const struct rsci_table *vertices)
{
    struct rsci_buffer waiters = {0};
    for (size_t i = 0; i < vertices->count; i++)
        ((struct rsci_vertex *)rsci_table_at(vertices, i))->visit = 0;
    for (size_t i = 0; i < vertices->count; i++) {
        struct rsci_vertex *from = rsci_table_at(vertices, i);
        for (size_t edge = 0; edge < rsci_edge_count(from); edge++) {
            struct rsci_vertex *to = rsci_edge_at(from, edge).to;
            *(struct waiter *)rsci_array_add(&waiters, sizeof(struct waiter)) =
                (struct waiter){from, to->visit};
            to->visit = RSCI_BUFFER_COUNT(&waiters, struct waiter);
        }
    }
    return waiters;
}

static void reach(struct rsci_table *reached, const struct rsci_vertex *vertex)
{
    const void **row = rsci_table_row(reached, RSCI_KEY((uintptr_t)vertex), sizeof *row);
    if (row)
        *row = vertex;
}

static void count_waiters(struct rsci_wait_chain *chain, const struct waiter *waiters)
{
    struct rsci_table reached = RSCI_TABLE("waiters", NULL);
    reach(&reached, rsci_wait_chain_step(chain, rsci_wait_chain_length(chain) - 1)->vertex);
    for (size_t i = 0; i < reached.count; i++) {
        const struct rsci_vertex *vertex = *(const void **)rsci_table_at(&reached, i);
        if (rsci_entry_is_blocked(vertex->entry)) {
            chain->blocked++;
            rsci_node_list_add(&chain->waiters, vertex->entry->node);
        }
        for (size_t next = vertex->visit; waiters && next > 0; next = waiters[next - 1].next)
            reach(&reached, waiters[next - 1].vertex);
    }
    rsci_node_list_sort(&chain->waiters);
    rsci_table_fini(&reached);
}

void rsci_chains_init(struct rsci_chains *chains, const struct rsci_hearing *hearing)
{
    const unsigned rounds = 3;
    memset(chains, 0, sizeof *chains);
    rsci_graph_init(&chains->graph, hearing);
    const struct rsci_table *vertices = &chains->graph.vertices;
    struct search search = {.chains = chains, .nodes = hearing->run->node_count};
    for (unsigned round = 0; round < rounds; round++) {
        for (size_t i = 0; i < vertices->count; i++) {
            if (starts_in_round(rsci_table_at(vertices, i), round))
                search_from(&search, rsci_table_at(vertices, i));
        }
    }
    rsci_buffer_fini(&search.path);
    struct rsci_buffer waiters = reverse_edges(vertices);
    for (enum rsci_chain_end end = 0; end < RSCI_CHAIN_ENDS; end++) {
        rsci_node_list_sort(&chains->blamed[end]);
        for (size_t i = 0; i < rsci_chains_kept(chains, end); i++)
            count_waiters(&chains->kept[end][i], RSCI_BUFFER_ITEMS(&waiters, struct waiter));
    }
    rsci_buffer_fini(&waiters);
}

void rsci_chains_fini(struct rsci_chains *chains)
{
    for (enum rsci_chain_end end = 0; end < RSCI_CHAIN_ENDS; end++) {
        rsci_node_list_fini(&chains->blamed[end]);
        for (size_t i = 0; i < rsci_chains_kept(chains, end); i++) {
            rsci_buffer_fini(&chains->kept[end][i].steps);
            rsci_node_list_fini(&chains->kept[end][i].nodes);
            rsci_node_list_fini(&chains->kept[end][i].waiters);
        }
    }
    rsci_graph_fini(&chains->graph);
}

enum rsci_chain_end rsci_chains_first_end(const struct rsci_chains *chains,
                                          enum rsci_chain_end from)
{
    while (from < RSCI_CHAIN_ENDS && chains->found[from] == 0)
        from++;
    return from;
}
