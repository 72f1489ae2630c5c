#include "profiling/request/worker_rows.h"

#include <stdlib.h>
#include <string.h>

#include "profiling/monitor/sample.h"
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"

struct kind_totals {
    uint64_t count;
    uint64_t busy_ns;
    uint64_t wait_ns;
};

void rsci_worker_reading_take(const rsc_profiler *profiler, struct rsci_worker_reading *reading)
{
    uint32_t kind_count = rsci_kinds_count(&profiler->kinds);
    struct rsci_kind_sample *kinds = calloc(kind_count, sizeof *kinds);
    if (!kinds) {
        reading->kinds.failed = true;
        return;
    }
    struct rsc_worker_time *time = &reading->time;
    RSCI_LIST_EACH (recorder, &profiler->recorders, const rsc_recorder, in_profiler) {
        if (recorder->role != RSC_ROLE_WORKER)
            continue;
        struct rsci_thread_time_record totals =
            rsci_sample_recorder(profiler, recorder, kinds, kind_count);
        time->workers++;
        time->busy_ns += totals.busy_ns;
        time->polling_ns += totals.polling_ns;
        time->asleep_ns += totals.asleep_ns;
        if (totals.descheduled_ns != RSCI_ABSENT) {
            time->descheduled_ns += (uint64_t)totals.descheduled_ns;
            time->descheduled_workers++;
        }
    }
    time->wall_ns = time->busy_ns + time->polling_ns + time->asleep_ns + time->descheduled_ns;
    for (rsc_kind kind = 0; kind < kind_count; kind++) {
        struct kind_totals totals = {kinds[kind].count, kinds[kind].busy_ns, kinds[kind].wait_ns};
        rsci_buffer_append(&reading->kinds, &totals, sizeof totals);
    }
    free(kinds);
}

/* A span that was running at the start is counted there as what it seemed to be. If it later proves
 * to have been a poll, or descheduled, one part falls and another gains time from before the
 * window. That gain is taken back here, so that the parts add up to the wall time. */
static struct rsc_worker_time time_between(const struct rsc_worker_time *start,
                                           const struct rsc_worker_time *end)
{
    struct rsc_worker_time time = {
        .workers = end->workers,
        .descheduled_workers = end->descheduled_workers,
        .wall_ns = rsci_excess(end->wall_ns, start->wall_ns),
        .busy_ns = rsci_excess(end->busy_ns, start->busy_ns),
        .polling_ns = rsci_excess(end->polling_ns, start->polling_ns),
        .asleep_ns = rsci_excess(end->asleep_ns, start->asleep_ns),
        .descheduled_ns = rsci_excess(end->descheduled_ns, start->descheduled_ns),
    };
    uint64_t surplus_ns =
        time.busy_ns + time.polling_ns + time.asleep_ns + time.descheduled_ns - time.wall_ns;
    uint64_t *gainers[] = {&time.descheduled_ns, &time.polling_ns, &time.asleep_ns, &time.busy_ns};
    for (size_t i = 0; i < RSCI_COUNT_OF(gainers); i++) {
        uint64_t taken_ns = RSCI_MIN(*gainers[i], surplus_ns);
        *gainers[i] -= taken_ns;
        surplus_ns -= taken_ns;
    }
    return time;
}

static int busiest_first(const void *left, const void *right)
{
    const struct rsc_worker_kind *a = left;
    const struct rsc_worker_kind *b = right;
    if (a->busy_ns != b->busy_ns)
        return a->busy_ns > b->busy_ns ? -1 : 1;
    return strcmp(a->inside, b->inside); /* an item before its steps */
}

static void add_kinds(const rsc_profiler *profiler, const struct rsci_buffer *start,
                      const struct rsci_buffer *end, struct rsci_buffer *response)
{
    struct rsci_buffer rows = {0};
    for (rsc_kind kind = 1; kind < RSCI_BUFFER_COUNT(end, struct kind_totals); kind++) {
        struct kind_totals before = {0};
        if (kind < RSCI_BUFFER_COUNT(start, struct kind_totals))
            before = RSCI_BUFFER_ITEMS(start, struct kind_totals)[kind];
        struct kind_totals after = RSCI_BUFFER_ITEMS(end, struct kind_totals)[kind];
        struct rsc_worker_kind row = {
            .count = after.count - before.count,
            .busy_ns = rsci_excess(after.busy_ns, before.busy_ns),
            .wait_ns = after.wait_ns - before.wait_ns,
        };
        if (row.count == 0 && row.busy_ns == 0)
            continue;
        rsci_kinds_name(&profiler->kinds, kind, row.name);
        if (profiler->kinds.entries[kind].inside != RSC_NO_KIND)
            rsci_kinds_name(&profiler->kinds, profiler->kinds.entries[kind].inside, row.inside);
        rsci_buffer_append(&rows, &row, sizeof row);
    }
    rsci_response_add_table(response, RSCI_SLOT_WORKER_KINDS, &rows, busiest_first, 0);
    rsci_buffer_fini(&rows);
}

void rsci_worker_rows_add(const rsc_profiler *profiler, const struct rsci_worker_reading *start,
                          rsci_measurement_set wanted, struct rsci_buffer *response)
{
    if (!(wanted & RSCI_WORKER_MEASUREMENTS))
        return;
    struct rsci_worker_reading end = {0};
    rsci_worker_reading_take(profiler, &end);
    response->failed |= start->kinds.failed || end.kinds.failed;
    if (wanted & RSCI_SET_OF(WORKER_TIME)) {
        struct rsc_worker_time time = time_between(&start->time, &end.time);
        rsci_response_add_rows(response, RSCI_SLOT_WORKER_TIME, &time, 1, 0);
    }
    if (wanted & RSCI_SET_OF(WORKER_KINDS))
        add_kinds(profiler, &start->kinds, &end.kinds, response);
    rsci_buffer_fini(&end.kinds);
}
