#include "tools/why/pace.h"

#include "base/counter.h"
#include "tools/load/figures.h"

static void add_rate(struct rsci_rate *rate, int64_t earlier, int64_t last, uint64_t window_ns)
{
    if (earlier == RSCI_ABSENT || window_ns == 0)
        return;
    rate->is_told = true;
    uint64_t count = rsci_excess(rsci_told(last), rsci_told(earlier));
    rsci_accumulate(&rate->count, count);
    rate->per_second += (double)count * RSCI_SECOND / (double)window_ns;
}

static void add_window(struct rsci_pace *pace, const struct rsci_statement *statement)
{
    const struct rsci_pulse_record *earlier = &statement->earlier;
    const struct rsci_pulse_record *last = &statement->last;
    uint64_t window_ns = rsci_window_ns(statement);
    rsci_keep_largest(&pace->window_ns, window_ns);
    add_rate(&pace->operations, earlier->operations, last->operations, window_ns);
    add_rate(&pace->generations, earlier->generations, last->generations, window_ns);
    add_rate(&pace->messages, earlier->messages, last->messages, window_ns);
    add_rate(&pace->work_items, earlier->work_items, last->work_items, window_ns);
    rsci_accumulate(&pace->processor_busy_ns,
                    rsci_excess(last->processor_busy_ns, earlier->processor_busy_ns));
    rsci_accumulate(&pace->processor_wall_ns,
                    rsci_excess(last->processor_wall_ns, earlier->processor_wall_ns));
    rsci_accumulate(&pace->in_flight_before, rsci_told(earlier->in_flight));
}

static void add_last(struct rsci_pace *pace, const struct rsci_pulse_record *last)
{
    pace->tells_completions &= last->operations != RSCI_ABSENT;
    pace->tells_messages &= last->in_flight != RSCI_ABSENT;
    pace->tells_blocked &= last->blocked != RSCI_ABSENT;
    rsci_accumulate(&pace->completed, rsci_pulse_completed(last));
    rsci_accumulate(&pace->running, last->running);
    rsci_accumulate(&pace->running, last->ready_tasks);
    rsci_accumulate(&pace->working, rsci_told(last->working));
    rsci_accumulate(&pace->in_flight, rsci_told(last->in_flight));
    rsci_accumulate(&pace->blocked, rsci_told(last->blocked));
    bool is_first = pace->nodes++ == 0;
    if (is_first || last->stalled_ns < pace->stalled_ns) {
        pace->stalled_ns = last->stalled_ns;
        pace->rhythm_ns = last->rhythm_ns;
    }
    if (is_first || last->still_ns < pace->still_ns)
        pace->still_ns = last->still_ns;
    if (is_first || last->settled_ns < pace->settled_ns)
        pace->settled_ns = last->settled_ns;
}

struct rsci_pace rsci_pace_of(const struct rsci_hearing *hearing)
{
    struct rsci_pace pace = {
        .tells_completions = true, .tells_messages = true, .tells_blocked = true};
    for (uint32_t node = 0; node < hearing->run->node_count; node++) {
        const struct rsci_statement *statement = &hearing->statements[node];
        if (statement->presence == RSCI_HEARD) {
            add_window(&pace, statement);
            add_last(&pace, &statement->last);
        }
    }
    return pace;
}
