/* The lines for running totals: what was added since the line before, and the sum so far. */
#include <inttypes.h>

#include "base/counter.h"
#include "profiling/sink/line.h"

static uint64_t descheduled_ns_of(const struct rsci_thread_time_record *thread)
{
    return (uint64_t)RSCI_MAX(thread->descheduled_ns, 0);
}

static void say_thread(struct rsci_line *line, const struct rsci_record *record,
                       const struct rsci_record *earlier)
{
    const struct rsci_thread_time_record *now = &record->thread_time;
    const struct rsci_thread_time_record *before = &earlier->thread_time;
    const struct {
        const char *name;
        uint64_t ns;
    } parts[] = {
        {"busy", rsci_excess(now->busy_ns, before->busy_ns)},
        {"polling", rsci_excess(now->polling_ns, before->polling_ns)},
        {"asleep", rsci_excess(now->asleep_ns, before->asleep_ns)},
        {"descheduled", rsci_excess(descheduled_ns_of(now), descheduled_ns_of(before))},
    };
    if (parts[0].ns == 0)
        return;
    uint64_t wall_ns = 0;
    for (size_t i = 0; i < RSCI_COUNT_OF(parts); i++)
        wall_ns += parts[i].ns;
    rsci_say_thread(line, now->thread);
    rsci_say(line, " over %s:", rsci_spell_ns(wall_ns).text);
    for (size_t i = 0; i < RSCI_COUNT_OF(parts) - (now->descheduled_ns == RSCI_ABSENT); i++)
        rsci_say(line, "%s %s %.1f%%", i ? "," : "", parts[i].name,
                 100 * (double)parts[i].ns / (double)wall_ns);
}

struct time_spent {
    uint64_t count;
    uint64_t ns;
};

static void say_time_in(struct rsci_line *line, uint64_t kind, struct time_spent now,
                        struct time_spent before, uint64_t longest_ns)
{
    if (now.count <= before.count && now.ns <= before.ns)
        return;
    rsci_say_kind(line, kind);
    rsci_say(
        line, ": %" PRIu64 " in %s; so far %" PRIu64 " in %s", rsci_excess(now.count, before.count),
        rsci_spell_ns(rsci_excess(now.ns, before.ns)).text, now.count, rsci_spell_ns(now.ns).text);
    if (now.count > 0)
        rsci_say(line, ", longest %s", rsci_spell_ns(longest_ns).text);
}

static void say_kind(struct rsci_line *line, const struct rsci_record *record,
                     const struct rsci_record *earlier)
{
    const struct rsci_kind_time_record *now = &record->kind_time;
    const struct rsci_kind_time_record *before = &earlier->kind_time;
    say_time_in(line, now->kind, (struct time_spent){now->count, now->busy_ns},
                (struct time_spent){before->count, before->busy_ns}, now->longest_ns);
}

static void say_region(struct rsci_line *line, const struct rsci_record *record,
                       const struct rsci_record *earlier)
{
    const struct rsci_region_time_record *now = &record->region_time;
    const struct rsci_region_time_record *before = &earlier->region_time;
    say_time_in(line, now->kind, (struct time_spent){now->count, now->total_ns},
                (struct time_spent){before->count, before->total_ns}, now->longest_ns);
}

static void say_traffic(struct rsci_line *line, const struct rsci_record *record,
                        const struct rsci_record *earlier)
{
    const struct rsci_traffic_record *now = &record->traffic;
    const struct rsci_traffic_record *before = &earlier->traffic;
    if (now->queued <= before->queued)
        return;
    rsci_say(line,
             "sent \"%s\" to node %" PRIu64 ": %" PRIu64 " with %s; so far %" PRIu64 " with %s",
             rsci_kind_label(line, now->kind), now->peer, now->queued - before->queued,
             rsci_spell_bytes(rsci_excess(now->queued_bytes, before->queued_bytes)).text,
             now->queued, rsci_spell_bytes(now->queued_bytes).text);
    if (now->queued > now->acknowledged)
        rsci_say(line, ", %" PRIu64 " unacknowledged", now->queued - now->acknowledged);
}

static void (*const sayers[RSCI_RECORD_TYPES_END])(struct rsci_line *line,
                                                   const struct rsci_record *record,
                                                   const struct rsci_record *earlier) = {
    [RSCI_RECORD_THREAD_TIME] = say_thread,
    [RSCI_RECORD_KIND_TIME] = say_kind,
    [RSCI_RECORD_REGION_TIME] = say_region,
    [RSCI_RECORD_TRAFFIC] = say_traffic,
};

bool rsci_is_told_as_change(enum rsci_record_type type)
{
    return sayers[type] != NULL;
}

void rsci_say_change(struct rsci_line *line, const struct rsci_record *record,
                     const struct rsci_record *before)
{
    sayers[record->type](line, record, before);
}
