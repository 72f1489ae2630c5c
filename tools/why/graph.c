#include "tools/why/graph.h"

#include <stdlib.h>

#include "tools/load/figures.h"

enum {
    MOST_GUESSING_STEPS = 8000000 /* after which the graph makes do with what it knows */
};

struct builder {
    struct rsci_graph *graph;
    const struct rsci_hearing *hearing;
    struct rsci_buffer stack; /* of vertices */
    uint64_t walks;
    uint64_t steps;
};

static struct rsci_vertex *find(const struct builder *builder, rsc_event event)
{
    return event ? rsci_table_find(&builder->graph->vertices, RSCI_KEY(event)) : NULL;
}

static struct rsci_table_key key_of(const struct rsci_entry *entry)
{
    return entry->said.gives ? RSCI_KEY(entry->said.gives) : RSCI_KEY(0, (uintptr_t)entry);
}

static struct rsci_vertex *vertex_of(const struct builder *builder, const struct rsci_entry *entry)
{
    return rsci_table_find(&builder->graph->vertices, key_of(entry));
}

static void add_edge(struct rsci_vertex *from, struct rsci_edge edge)
{
    *(struct rsci_edge *)rsci_array_add(&from->edges, sizeof edge) = edge;
}

/* Several nodes may speak of one event: its own knows less than the one that will trigger it. */
static int authority_of(const struct rsci_entry *entry)
{
    if (!entry)
        return 0;
    switch (entry->said.entry_type) {
    case RSC_ENTRY_SENT:
    case RSC_ENTRY_USER_EVENT:
    case RSC_ENTRY_ARRIVAL:
        return 1;
    case RSC_ENTRY_LATER:
    case RSC_ENTRY_RUNNING:
        return 2;
    default:
        return 3;
    }
}

static void add_entry(struct builder *builder, const struct rsci_entry *entry)
{
    struct rsci_table *vertices = &builder->graph->vertices;
    rsc_event awaits = entry->said.awaits;
    struct rsci_vertex *from =
        entry->said.gives || awaits ? rsci_table_row(vertices, key_of(entry), sizeof *from) : NULL;
    if (!from)
        return;
    from->event = entry->said.gives;
    if (authority_of(entry) > authority_of(from->entry))
        from->entry = entry;
    struct rsci_vertex *to = awaits ? rsci_table_row(vertices, RSCI_KEY(awaits), sizeof *to) : NULL;
    if (!to)
        return;
    to->event = awaits;
    to->is_awaited = true;
    add_edge(from, (struct rsci_edge){to, entry, false});
}

static void push(struct builder *builder, struct rsci_vertex *vertex)
{
    if (vertex->visit == builder->walks)
        return;
    vertex->visit = builder->walks;
    *(void **)rsci_array_add(&builder->stack, sizeof(void *)) = vertex;
}

/* Also true once there is no time left to find out. */
static bool is_held_up_by(struct builder *builder, struct rsci_vertex *waiter,
                          const struct rsci_vertex *event)
{
    builder->walks++;
    builder->stack.size = 0;
    for (push(builder, waiter); builder->stack.size > 0;) {
        builder->stack.size -= sizeof(void *);
        const struct rsci_vertex *next =
            RSCI_BUFFER_ITEMS(&builder->stack, void *)[RSCI_BUFFER_COUNT(&builder->stack, void *)];
        if (next == event || builder->steps >= MOST_GUESSING_STEPS)
            return true;
        for (size_t i = 0; i < rsci_edge_count(next) && !rsci_edge_at(next, i).is_guess; i++) {
            builder->steps++;
            push(builder, rsci_edge_at(next, i).to);
        }
    }
    return false;
}

/* See Note [Guesses]. */
static void guess(struct builder *builder, struct rsci_vertex *event, struct rsci_vertex *giver)
{
    if (giver && giver->entry && !is_held_up_by(builder, giver, event))
        add_edge(event, (struct rsci_edge){giver, event->entry, true});
}

static void guess_from_arguments(struct builder *builder, const struct rsci_entry *task)
{
    for (uint64_t i = 1; i <= task->said.related[0]; i++) {
        struct rsci_vertex *event = find(builder, task->said.related[i]);
        if (event && rsci_entry_is(event->entry, RSC_ENTRY_USER_EVENT))
            guess(builder, event, vertex_of(builder, task));
    }
}

static void guess_from_node(struct builder *builder, struct rsci_vertex *generation, uint64_t node)
{
    const struct rsci_statement *statement = &builder->hearing->statements[node];
    for (size_t i = 0; i < statement->entry_count && builder->steps++ < MOST_GUESSING_STEPS; i++) {
        const struct rsci_entry *entry =
            rsci_hearing_entry(builder->hearing, statement->first_entry + i);
        if (rsci_entry_is_blocked(entry) || rsci_entry_is(entry, RSC_ENTRY_RUNNING))
            guess(builder, generation, vertex_of(builder, entry));
    }
}

/* A node whose arrival only waits for its precondition is not absent. */
static void find_absent(struct builder *builder, struct rsci_vertex *generation)
{
    const struct rsci_entry_record *said = &generation->entry->said;
    uint32_t nodes = builder->hearing->run->node_count;
    bool *has_deferred = rsci_allocate(nodes);
    uint64_t deferred = 0;
    for (size_t i = 0; i < rsci_edge_count(generation); i++) {
        const struct rsci_entry *entry = rsci_edge_at(generation, i).entry;
        if (rsci_entry_is(entry, RSC_ENTRY_ARRIVAL)) {
            has_deferred[entry->node] = true;
            rsci_accumulate(&deferred, entry->said.count);
        }
    }
    for (uint64_t i = 1; deferred < said->count && i <= said->related[0]; i++) {
        if (said->related[i] < nodes && !has_deferred[said->related[i]])
            rsci_node_list_add(&generation->absent, said->related[i]);
    }
    free(has_deferred);
    rsci_node_list_sort(&generation->absent);
    for (size_t i = 0; i < rsci_node_list_count(&generation->absent); i++)
        guess_from_node(builder, generation, rsci_node_list_items(&generation->absent)[i]);
}

void rsci_graph_init(struct rsci_graph *graph, const struct rsci_hearing *hearing)
{
    *graph = (struct rsci_graph){RSCI_TABLE("events", &hearing->run->damage)};
    struct builder builder = {.graph = graph, .hearing = hearing};
    for (size_t i = 0; i < rsci_hearing_entry_count(hearing); i++)
        add_entry(&builder, rsci_hearing_entry(hearing, i));
    for (size_t i = 0; i < rsci_hearing_entry_count(hearing); i++) {
        if (!rsci_entry_is(rsci_hearing_entry(hearing, i), RSC_ENTRY_GENERATION))
            guess_from_arguments(&builder, rsci_hearing_entry(hearing, i));
    }
    for (size_t i = 0; i < graph->vertices.count; i++) {
        struct rsci_vertex *vertex = rsci_table_at(&graph->vertices, i);
        if (rsci_entry_is(vertex->entry, RSC_ENTRY_GENERATION))
            find_absent(&builder, vertex);
        else if (rsci_entry_is(vertex->entry, RSC_ENTRY_USER_EVENT) && rsci_edge_count(vertex) == 0)
            guess(&builder, vertex, find(&builder, vertex->entry->said.maker));
    }
    for (size_t i = 0; i < graph->vertices.count; i++)
        ((struct rsci_vertex *)rsci_table_at(&graph->vertices, i))->visit = 0;
    rsci_buffer_fini(&builder.stack);
}

void rsci_graph_fini(struct rsci_graph *graph)
{
    for (size_t i = 0; i < graph->vertices.count; i++) {
        struct rsci_vertex *vertex = rsci_table_at(&graph->vertices, i);
        rsci_buffer_fini(&vertex->edges);
        rsci_node_list_fini(&vertex->absent);
    }
    rsci_table_fini(&graph->vertices);
}
