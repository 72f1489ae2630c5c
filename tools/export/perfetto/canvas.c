#include "tools/export/perfetto/canvas.h"

#include <stdlib.h>

#include "tools/export/perfetto/schema.h"
#include "tools/export/perfetto/wire.h"
#include "tools/load/figures.h"

#define SORTED_IN_MEMORY_BYTES (8 * RSCI_MIB)

#define AS_WORDS(id, category, before, after) {category, before, after},
static const struct {
    const char *category;
    const char *before;
    const char *after;
} shapes[] = {RSCI_PF_SHAPES(AS_WORDS)};

#define AS_NAME(id, name) name,
static const char *const arguments[] = {NULL, RSCI_PF_ARGUMENTS(AS_NAME)};

void rsci_pf_canvas_init(struct rsci_pf_canvas *canvas, struct rsci_scene *scene, rsci_items *items,
                         FILE *file)
{
    *canvas = (struct rsci_pf_canvas){
        .scene = scene,
        .items = items,
        .names = RSCI_TABLE("names", &scene->sites->run->damage),
    };
    rsci_pf_sorter_init(&canvas->sorter, SORTED_IN_MEMORY_BYTES);
    struct rsci_pf_packets *packets = &canvas->packets;
    rsci_pf_packets_init(packets, file);
    rsci_pf_tracks_init(&canvas->tracks, packets, scene);
    for (unsigned i = 0; i < RSCI_PF_SHAPE_COUNT; i++)
        rsci_pf_write_interned(packets, RSCI_PF_INTERNED_CATEGORY, i + 1, shapes[i].category);
    for (unsigned i = 1; i < RSCI_PF_ARGUMENT_END; i++)
        rsci_pf_write_interned(packets, RSCI_PF_INTERNED_ARGUMENT_NAME, i, arguments[i]);
}

void rsci_pf_canvas_fini(struct rsci_pf_canvas *canvas)
{
    rsci_buffer_fini(&canvas->record);
    rsci_buffer_fini(&canvas->dependents);
    rsci_buffer_fini(&canvas->sources);
    rsci_pf_sorter_fini(&canvas->sorter);
    rsci_table_fini(&canvas->names);
    rsci_pf_tracks_fini(&canvas->tracks);
    rsci_pf_packets_fini(&canvas->packets);
}

struct rsci_pf_track *rsci_pf_here(struct rsci_pf_canvas *canvas, enum rsci_pf_track_kind kind,
                                   uint64_t subject)
{
    return rsci_pf_track(&canvas->tracks, canvas->site->node, kind, subject);
}

bool rsci_pf_is_true_time(const struct rsci_pf_canvas *canvas, int64_t time)
{
    const struct rsci_scene *scene = canvas->scene;
    return !scene->is_windowed || ((time > scene->from || scene->from == 0) && time < scene->to);
}

/* 0 if there are too many. */
static uint64_t intern(struct rsci_pf_canvas *canvas, unsigned table, enum rsci_pf_shape shape,
                       const char *name)
{
    uint64_t *id =
        rsci_table_row(&canvas->names, RSCI_KEY((uintptr_t)name, table, shape), sizeof *id);
    if (id && !*id) {
        *id = canvas->names.count;
        char *text;
        if (asprintf(&text, "%s%s%s", shapes[shape].before, name, shapes[shape].after) < 0)
            rsci_out_of_memory();
        rsci_pf_write_interned(&canvas->packets, table, *id, text);
        free(text);
    }
    return id ? *id : 0;
}

static void start_record(struct rsci_pf_canvas *canvas, struct rsci_pf_track *track, int64_t ends)
{
    struct rsci_pf_heading heading = {track, ends};
    canvas->track = track;
    rsci_buffer_clear(&canvas->record);
    rsci_wire_raw(&canvas->record, (struct rsc_bytes){&heading, sizeof heading});
}

/* The rank shares a word with the length, which is why lengths beyond 9 years count as equal. */
static struct rsci_pf_key next_key(struct rsci_pf_canvas *canvas, int64_t time, int64_t length,
                                   unsigned rank)
{
    enum {
        RANK_BITS = 5
    };
    _Static_assert(RSCI_PF_SHAPE_COUNT <= 1 << RANK_BITS, "a rank fits");
    const uint64_t longest = UINT64_MAX >> (RANK_BITS + 1);
    uint64_t shortness = length == 0 ? 0 : 1 + longest - RSCI_MIN((uint64_t)length, longest);
    /* The odd numbers are for rsci_pf_arrow_from(). */
    canvas->serial += 2;
    return (struct rsci_pf_key){(uint64_t)time, shortness << RANK_BITS | rank, canvas->serial};
}

void rsci_pf_open(struct rsci_pf_canvas *canvas, struct rsci_pf_track *track,
                  enum rsci_pf_shape shape, const char *name, int64_t started, int64_t ended)
{
    start_record(canvas, track, ended);
    canvas->key = next_key(canvas, started, ended - started, shape);
    rsci_wire_number(&canvas->record, RSCI_PF_EVENT_CATEGORY_ID, shape + 1);
    uint64_t id = intern(canvas, RSCI_PF_INTERNED_EVENT_NAME, shape, name);
    if (id)
        rsci_wire_number(&canvas->record, RSCI_PF_EVENT_NAME_ID, id);
}

void rsci_pf_close(struct rsci_pf_canvas *canvas)
{
    if (canvas->track)
        rsci_pf_sorter_add(&canvas->sorter, canvas->key, rsci_buffer_bytes(&canvas->record));
    else
        canvas->losses.slices++;
}

static void put_argument(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, unsigned field,
                         uint64_t value)
{
    size_t argument = rsci_wire_open(&canvas->record, RSCI_PF_EVENT_ARGUMENT);
    rsci_wire_number(&canvas->record, RSCI_PF_ARGUMENT_NAME_ID, name);
    rsci_wire_number(&canvas->record, field, value);
    rsci_wire_close(&canvas->record, argument);
}

void rsci_pf_number(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, uint64_t value)
{
    put_argument(canvas, name, RSCI_PF_ARGUMENT_UINT, value);
}

/* As text, since the viewer cuts a pointer to 32 bits, and shows a large number as negative. */
void rsci_pf_handle(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, uint64_t handle)
{
    char digits[sizeof "0x0123456789abcdef"] = "";
    char *first = digits + sizeof digits - 1;
    do
        *--first = "0123456789abcdef"[handle % 16];
    while ((handle /= 16) != 0);
    *--first = 'x';
    *--first = '0';
    size_t argument = rsci_wire_open(&canvas->record, RSCI_PF_EVENT_ARGUMENT);
    rsci_wire_number(&canvas->record, RSCI_PF_ARGUMENT_NAME_ID, name);
    rsci_wire_text(&canvas->record, RSCI_PF_ARGUMENT_TEXT, first);
    rsci_wire_close(&canvas->record, argument);
}

void rsci_pf_text(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, const char *text)
{
    uint64_t id = intern(canvas, RSCI_PF_INTERNED_ARGUMENT_TEXT, RSCI_PF_AS_RUN, text);
    if (id)
        put_argument(canvas, name, RSCI_PF_ARGUMENT_TEXT_ID, id);
}

void rsci_pf_flag(struct rsci_pf_canvas *canvas, enum rsci_pf_argument name, bool is_set)
{
    if (is_set)
        put_argument(canvas, name, RSCI_PF_ARGUMENT_BOOL, true);
}

void rsci_pf_weight(struct rsci_pf_canvas *canvas, uint64_t weight)
{
    if (weight > 1)
        rsci_pf_number(canvas, RSCI_PF_ARG_STANDS_FOR, weight);
    if (weight > 1 && canvas->track)
        canvas->track->is_sampled = true;
}

void rsci_pf_queued(struct rsci_pf_canvas *canvas, int64_t ready, int64_t started)
{
    if (rsci_pf_is_true_time(canvas, ready) && rsci_pf_is_true_time(canvas, started))
        rsci_pf_number(canvas, RSCI_PF_ARG_QUEUED_NS, (uint64_t)(started - ready));
}

uint64_t rsci_pf_arrow_out(struct rsci_pf_canvas *canvas)
{
    rsci_wire_fixed(&canvas->record, RSCI_PF_EVENT_FLOW_OUT, ++canvas->last_arrow);
    return canvas->last_arrow;
}

void rsci_pf_arrow_in(struct rsci_pf_canvas *canvas, uint64_t arrow)
{
    if (arrow)
        rsci_wire_fixed(&canvas->record, RSCI_PF_EVENT_FLOW_IN, arrow);
}

void rsci_pf_arrow_from(struct rsci_pf_canvas *canvas, struct rsci_pf_key key, uint64_t arrow)
{
    start_record(canvas, NULL, 0);
    rsci_wire_fixed(&canvas->record, RSCI_PF_EVENT_FLOW_OUT, arrow);
    key.serial--;
    rsci_pf_sorter_add(&canvas->sorter, key, rsci_buffer_bytes(&canvas->record));
}

void rsci_pf_sample(struct rsci_pf_canvas *canvas, struct rsci_pf_track *track, double value,
                    int64_t time, int64_t until)
{
    start_record(canvas, track, until);
    canvas->key = next_key(canvas, time, 0, 0);
    rsci_wire_real(&canvas->record, RSCI_PF_EVENT_REAL_VALUE, value);
    rsci_pf_close(canvas);
}
