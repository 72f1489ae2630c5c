#include "tools/diagnosis/occupation.h"

#include <math.h>
#include <stdlib.h>

#include "tools/diagnosis/findings.h"

struct span {
    int64_t start;
    int64_t end;
    double before_ns; /* the length of the spans before it */
};

void rsci_spans_add(struct rsci_spans *spans, int64_t start, int64_t end)
{
    *(struct span *)rsci_array_add(&spans->spans, sizeof(struct span)) =
        (struct span){start, end, 0};
}

void rsci_spans_fini(struct rsci_spans *spans)
{
    rsci_buffer_fini(&spans->spans);
}

static int by_start(const void *left, const void *right)
{
    int64_t a = ((const struct span *)left)->start;
    int64_t b = ((const struct span *)right)->start;
    return (a > b) - (a < b);
}

void rsci_spans_join(struct rsci_spans *spans, const struct rsci_axis *axis)
{
    struct span *all = RSCI_BUFFER_ITEMS(&spans->spans, struct span);
    size_t count = RSCI_BUFFER_COUNT(&spans->spans, struct span);
    size_t kept = 0;
    if (count > 1)
        qsort(all, count, sizeof *all, by_start);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && all[i].start <= all[kept - 1].end)
            all[kept - 1].end = RSCI_MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    spans->spans.size = kept * sizeof *all;
    for (size_t i = 0; i < kept; i++) {
        all[i].before_ns = spans->length_ns;
        spans->length_ns += (double)(all[i].end - all[i].start);
        spans->slots |= rsci_axis_slots(axis, all[i].start, all[i].end);
        spans->extent = (struct rsci_extent){all[0].start, all[i].end};
    }
}

/* How much of the spans lies before a time. */
static double length_before(const struct rsci_spans *spans, int64_t time)
{
    const struct span *all = RSCI_BUFFER_ITEMS(&spans->spans, struct span);
    size_t low = 0;
    for (size_t high = RSCI_BUFFER_COUNT(&spans->spans, struct span); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    const struct span *last = low ? &all[low - 1] : NULL;
    return last ? last->before_ns + (double)(RSCI_MIN(time, last->end) - last->start) : 0;
}

struct kind_time {
    const char *name;
    bool is_handler;
    double ns;
    double uncounted_ns;    /* since a run last ended */
    double weighted_run_ns; /* each bin's mean run times its part of `ns`, summed */
    double weight_ns;       /* those parts */
};

struct reading {
    const struct rsci_spans *spans;
    int64_t known_from; /* where there is detail */
    double known_ns;    /* of the spans, from then until the log ends */
    double workers;
    double descheduled_ns;
    double paused_ns;
    struct rsci_table kinds; /* of struct kind_time; an item's is without its handlers */
};

/* A bin does not say when within it something happened. What overlaps an episode most likely
 * happened during it, as far as that many threads could have done it. */
static double part_within(double growth_ns, double overlap_ns, double threads)
{
    return copysign(fmin(fabs(growth_ns), overlap_ns * threads), growth_ns);
}

/* NULL if there are too many kinds. */
static struct kind_time *add_kind_time(struct reading *reading, const struct rsci_totals *totals,
                                       uint64_t id, double ns)
{
    struct rsci_logged_kind kind = rsci_run_kind(totals->run, totals->log->node, id);
    struct kind_time *time = rsci_table_row(&reading->kinds, RSCI_KEY(id), sizeof *time);
    if (time) {
        time->name = kind.name;
        time->is_handler = kind.kind_class == RSC_KIND_MESSAGE;
        time->ns += ns;
    }
    return time;
}

/* A run's length is weighted by time, or the many quick runs in a bin at the edge of the spans
 * would hide the slow ones within. A run may last for several bins, and is counted in its last. */
static void add_runs(struct kind_time *time, double busy_ns, double count)
{
    time->uncounted_ns += busy_ns;
    if (count <= 0)
        return;
    time->weighted_run_ns += (time->ns - time->weight_ns) * time->uncounted_ns / count;
    time->weight_ns = time->ns;
    time->uncounted_ns = 0;
}

static void note_change(void *context, const struct rsci_totals *totals,
                        const struct rsci_record *before, const struct rsci_record *now)
{
    struct reading *reading = context;
    if (now->type != RSCI_RECORD_KIND_TIME && now->type != RSCI_RECORD_THREAD_TIME)
        return;
    if (now->time <= reading->known_from)
        return;
    int64_t from = RSCI_MIN(rsci_change_start(totals, before, now), now->time);
    from = RSCI_MAX(from, reading->known_from);
    double overlap_ns =
        length_before(reading->spans, now->time) - length_before(reading->spans, from);
    if (now->type == RSCI_RECORD_KIND_TIME) {
        struct rsci_logged_kind kind =
            rsci_run_kind(totals->run, totals->log->node, now->kind_time.kind);
        double busy_ns = RSCI_GROWTH(before, now, kind_time.busy_ns);
        double ns = part_within(busy_ns, overlap_ns, reading->workers);
        struct kind_time *time =
            kind.kind_class == RSC_KIND_WORK || kind.kind_class == RSC_KIND_MESSAGE
                ? add_kind_time(reading, totals, now->kind_time.kind, ns)
                : NULL;
        if (time)
            add_runs(time, busy_ns, RSCI_GROWTH(before, now, kind_time.count));
        if (kind.kind_class == RSC_KIND_MESSAGE)
            add_kind_time(reading, totals, kind.inside, -ns);
    } else if (rsci_totals_role(totals, now->thread_time.thread) == RSC_ROLE_WORKER) {
        if (now->thread_time.descheduled_ns >= 0 &&
            (!before || before->thread_time.descheduled_ns >= 0))
            reading->descheduled_ns +=
                part_within(RSCI_GROWTH(before, now, thread_time.descheduled_ns), overlap_ns, 1);
        if (rsci_bin_was_late(totals, before, now))
            reading->paused_ns += overlap_ns / reading->workers;
    }
}

static void sum_kinds(const struct reading *reading, struct rsci_occupation *occupation)
{
    double most_ns[2] = {0};
    for (size_t i = 0; i < reading->kinds.count; i++) {
        const struct kind_time *time = rsci_table_at(&reading->kinds, i);
        *(time->is_handler ? &occupation->in_handlers : &occupation->in_other_items) +=
            time->ns / reading->known_ns;
        if (time->ns > most_ns[time->is_handler]) {
            most_ns[time->is_handler] = time->ns;
            *(time->is_handler ? &occupation->handler : &occupation->item) = time->name;
            if (time->is_handler)
                occupation->handler_ns = time->weighted_run_ns / fmax(time->weight_ns, 1);
        }
    }
}

struct rsci_occupation rsci_occupation_of(struct rsci_run *run,
                                          const struct rsci_run_report *report, uint32_t node,
                                          const struct rsci_spans *spans)
{
    const struct rsci_node_log *log = rsci_run_node(run, node);
    const struct rsci_node_activity *activity = rsci_activity_of(&report->activity, node);
    if (!log || log->levels[RSC_DOMAIN_BGWORK] < RSC_LEVEL_BINNED || !activity ||
        activity->workers == 0 || spans->length_ns <= 0)
        return (struct rsci_occupation){0};
    /* The spans that have detail stand for those whose detail was removed. */
    int64_t known_from = run->nodes_lacking_detail > 0 ? run->detail_start : INT64_MIN;
    double removed_ns = length_before(spans, known_from);
    double known_ns = length_before(spans, rsci_known_until(run, log)) - removed_ns;
    if (removed_ns >= spans->length_ns)
        return (struct rsci_occupation){.unseen = RSCI_UNSEEN_REMOVED};
    if (known_ns <= 0 || 2 * known_ns < spans->length_ns - removed_ns)
        return (struct rsci_occupation){.unseen = RSCI_UNSEEN_ENDED};
    struct reading reading = {.spans = spans,
                              .known_from = known_from,
                              .known_ns = known_ns,
                              .workers = (double)activity->workers,
                              .kinds = RSCI_TABLE("kinds of one node", &run->damage)};
    struct rsci_totals totals;
    rsci_totals_read(&totals, run, &report->axis, log, note_change, &reading);
    rsci_totals_fini(&totals);
    struct rsci_occupation occupation = {
        .is_known = true,
        .workers = reading.workers,
        .descheduled = reading.descheduled_ns / known_ns,
        .paused = reading.paused_ns / known_ns,
    };
    sum_kinds(&reading, &occupation);
    rsci_table_fini(&reading.kinds);
    return occupation;
}
