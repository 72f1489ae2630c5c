#include "tools/export/perfetto/causes.h"

#include <stdlib.h>

#define MOST_BYTES (96 * RSCI_MIB) /* of each list */
#define EVERYWHERE UINT32_MAX

enum {
    MOST_HOPS = 64 /* a damaged log may hold a cycle */
};

/* One end of an arrow. A source has a slice, or else a cause. */
struct end {
    uint64_t event;
    uint32_t node;
    union {
        uint64_t cause;
        uint64_t arrow;
    };
    struct rsci_pf_key slice;
};

static bool add(struct rsci_buffer *list, struct end end)
{
    if (list->size >= MOST_BYTES)
        return false;
    *(struct end *)rsci_array_add(list, sizeof end) = end;
    return true;
}

static void add_source(struct rsci_pf_canvas *canvas, uint64_t event, uint32_t node)
{
    if (event && canvas->track)
        add(&canvas->sources, (struct end){.event = event, .node = node, .slice = canvas->key});
}

void rsci_pf_triggers(struct rsci_pf_canvas *canvas, uint64_t event)
{
    add_source(canvas, event, EVERYWHERE);
}

void rsci_pf_announces(struct rsci_pf_canvas *canvas, uint64_t event)
{
    add_source(canvas, event, canvas->site->node);
}

void rsci_pf_passes_on(struct rsci_pf_canvas *canvas, uint64_t event, uint64_t cause)
{
    add(&canvas->sources, (struct end){.event = event, .node = EVERYWHERE, .cause = cause});
}

void rsci_pf_follows(struct rsci_pf_canvas *canvas, uint64_t event)
{
    if (!event || !canvas->track || !rsci_pf_is_true_time(canvas, (int64_t)canvas->key.major))
        return;
    struct end dependent = {event, canvas->track->node, {++canvas->last_arrow}, canvas->key};
    if (add(&canvas->dependents, dependent))
        rsci_pf_arrow_in(canvas, dependent.arrow);
    else
        canvas->losses.arrows++;
}

static int compare_ends(const void *left, const void *right)
{
    const struct end *a = left;
    const struct end *b = right;
    if (a->event != b->event)
        return a->event < b->event ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

/* A slice is of use only if it is written before the dependent. */
static const struct end *find(const struct rsci_buffer *sources, uint64_t event, uint32_t node,
                              const struct end *dependent)
{
    struct end wanted = {.event = event, .node = node};
    const struct end *found =
        bsearch(&wanted, sources->data, RSCI_BUFFER_COUNT(sources, struct end), sizeof wanted,
                compare_ends);
    return found && (found->cause || rsci_pf_precedes(&found->slice, &dependent->slice)) ? found
                                                                                         : NULL;
}

static const struct end *source_of(const struct rsci_buffer *sources, const struct end *dependent)
{
    uint64_t event = dependent->event;
    for (unsigned hops = 0; hops < MOST_HOPS; hops++) {
        const struct end *source = find(sources, event, dependent->node, dependent);
        if (!source)
            source = find(sources, event, EVERYWHERE, dependent);
        if (!source || !source->cause)
            return source;
        event = source->cause;
    }
    return NULL;
}

void rsci_pf_join_causes(struct rsci_pf_canvas *canvas)
{
    struct rsci_buffer *sources = &canvas->sources;
    if (sources->size == 0)
        return;
    qsort(sources->data, RSCI_BUFFER_COUNT(sources, struct end), sizeof(struct end), compare_ends);
    const struct end *dependents = RSCI_BUFFER_ITEMS(&canvas->dependents, struct end);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&canvas->dependents, struct end); i++) {
        const struct end *source = source_of(sources, &dependents[i]);
        if (source)
            rsci_pf_arrow_from(canvas, source->slice, dependents[i].arrow);
        else if (sources->size >= MOST_BYTES)
            canvas->losses.arrows++;
    }
    rsci_buffer_fini(sources);
    rsci_buffer_fini(&canvas->dependents);
}
