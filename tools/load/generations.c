/* Note [Offsets from the owner]
 * Nodes that cannot talk have no bound on their clocks, and one whose clock is ahead would always
 * seem to be last. But an arrival is not received before it is made, nor a trigger heard of before
 * it happens. So each node has an offset from each owner, which starts at zero and moves only as
 * far as those two rules demand. What is left of the error is no more than a message takes. */
#include "tools/load/generations.h"

#include <stdlib.h>

#include "tools/load/figures.h"

struct barrier {
    struct rsci_barrier_record total;
    uint64_t reached;
};

struct member {
    struct rsci_barrier_late_record late;
    struct rsci_barrier_notices_record notices;
    uint64_t arrivals;
    uint64_t generation; /* in which it made them */
};

/* One node's part in a generation. The sightings are its earliest or latest of a step, or NULL. */
struct part {
    uint32_t node;
    uint64_t made, received; /* arrivals */
    const struct rsci_sighting_record *first, *last, *receipt, *subscription, *notice;
    int64_t offset_ns;
    int64_t first_arrived, arrived; /* by the owner's clock */
};

#define EACH_PART(part, generations)                                                             \
    for (struct part *part = RSCI_BUFFER_ITEMS(&(generations)->parts, struct part);              \
         part && (char *)(part) < (char *)(generations)->parts.data + (generations)->parts.size; \
         (part)++)

void rsci_generations_init(struct rsci_generations *generations, struct rsci_run *run)
{
    *generations = (struct rsci_generations){
        .barriers = RSCI_TABLE("barriers", &run->damage),
        .members = RSCI_TABLE("members of barriers", &run->damage),
        .offsets = RSCI_TABLE("pairs of nodes at barriers", &run->damage),
    };
    rsci_addendum_init(&generations->addendum, run);
}

void rsci_generations_finish(struct rsci_generations *generations)
{
    rsci_addendum_finish(&generations->addendum);
    rsci_table_fini(&generations->barriers);
    rsci_table_fini(&generations->members);
    rsci_table_fini(&generations->offsets);
    rsci_buffer_fini(&generations->parts);
}

/* ---- Each node's part ---- */

static int compare_sightings(const void *left, const void *right)
{
    const struct rsci_sighting_record *a = left;
    const struct rsci_sighting_record *b = right;
    if (a->peer != b->peer)
        return a->peer < b->peer ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

static void add_sighting(struct part *part, const struct rsci_sighting_record *sighting)
{
    if (sighting->step == RSC_BARRIER_ARRIVED) {
        rsci_accumulate(&part->made, sighting->count);
        part->first = part->first ? part->first : sighting;
        part->last = sighting;
    } else if (sighting->step == RSC_BARRIER_RECEIVED) {
        rsci_accumulate(&part->received, sighting->count);
        part->receipt = sighting;
    } else if (sighting->step == RSC_BARRIER_SUBSCRIBED) {
        part->subscription = part->subscription ? part->subscription : sighting;
    } else if (sighting->step == RSC_BARRIER_NOTIFIED) {
        part->notice = part->notice ? part->notice : sighting;
    }
}

/* See Note [Offsets from the owner]. */
static void find_offset(struct rsci_generations *generations,
                        const struct rsci_seen_generation *seen, struct part *part)
{
    int64_t *offset_ns =
        rsci_table_row(&generations->offsets, RSCI_KEY(seen->owner, part->node), sizeof *offset_ns);
    if (!offset_ns)
        return;
    if (part->notice && seen->triggered != RSCI_ABSENT)
        *offset_ns = RSCI_MIN(*offset_ns, part->notice->time - seen->triggered);
    if (part->last && part->receipt && part->made == part->received)
        *offset_ns = RSCI_MAX(*offset_ns, part->last->time - part->receipt->time);
    part->offset_ns = *offset_ns;
}

/* An arrival that went to the owner with its precondition took effect there. */
static bool was_left_to_owner(const struct part *part)
{
    return part->receipt && part->receipt->precondition;
}

static void time_arrivals(struct part *part, const struct rsci_sighting_record *sightings,
                          size_t count)
{
    if (!part->last)
        return;
    const struct rsci_sighting_record *only = part->first == part->last ? part->last : NULL;
    part->arrived =
        was_left_to_owner(part) ? part->receipt->time : part->last->time - part->offset_ns;
    part->first_arrived = only ? part->arrived : part->first->time - part->offset_ns;
    for (size_t i = 0; was_left_to_owner(part) && i < count; i++) {
        if (sightings[i].step == RSC_BARRIER_ARRIVED &&
            sightings[i].precondition == part->receipt->precondition)
            part->last = &sightings[i];
    }
}

/* Returns how many arrivals the owner had. */
static uint64_t find_parts(struct rsci_generations *generations, struct rsci_seen_generation *seen)
{
    struct rsci_sighting_record *all =
        RSCI_BUFFER_ITEMS(&seen->sightings, struct rsci_sighting_record);
    size_t count = RSCI_BUFFER_COUNT(&seen->sightings, struct rsci_sighting_record);
    uint64_t arrivals = 0;
    if (count > 0)
        qsort(all, count, sizeof *all, compare_sightings);
    rsci_buffer_clear(&generations->parts);
    for (size_t start = 0, end = 0; start < count; start = end) {
        struct part *part = rsci_array_add(&generations->parts, sizeof *part);
        part->node = (uint32_t)all[start].peer;
        for (; end < count && all[end].peer == part->node; end++)
            add_sighting(part, &all[end]);
        if (part->node == seen->owner)
            part->received = part->made;
        else
            find_offset(generations, seen, part);
        time_arrivals(part, all + start, end - start);
        rsci_accumulate(&arrivals, part->received);
    }
    return arrivals;
}

static struct member *member_of(struct rsci_generations *generations, uint64_t barrier,
                                uint32_t node)
{
    return rsci_table_row(&generations->members, RSCI_KEY(barrier, node), sizeof(struct member));
}

/* ---- A generation that triggered ---- */

/* Fills in the last arrival and returns its lead, unless any arrival is unaccounted for. */
static uint64_t find_last(struct rsci_generations *generations, uint32_t owner,
                          struct rsci_generation_record *record)
{
    const struct part *last = NULL;
    int64_t first = INT64_MAX;
    int64_t runner_up = RSCI_ABSENT;
    EACH_PART (part, generations) {
        if (part->made != part->received)
            return 0;
        if (!part->last)
            continue;
        first = RSCI_MIN(first, part->first_arrived);
        if (last)
            runner_up = RSCI_MAX(runner_up, RSCI_MIN(last->arrived, part->arrived));
        if (!last || part->arrived >= last->arrived)
            last = part;
    }
    if (!last)
        return 0;
    record->last_node = last->node;
    record->precondition = last->last->precondition;
    record->operation = last->last->operation;
    record->first_arrived = RSCI_MIN(first, last->arrived);
    record->arrived = last->arrived;
    if (last->node == owner)
        record->received = last->arrived;
    else if (last->receipt)
        record->received = last->receipt->time;
    if (last->last->called != RSCI_ABSENT)
        record->called =
            RSCI_MIN(rsci_bounded_time(last->last->called) - last->offset_ns, last->arrived);
    record->time = RSCI_MAX(record->time, RSCI_MAX(record->arrived, record->received));
    return runner_up == RSCI_ABSENT ? 0 : (uint64_t)(last->arrived - runner_up);
}

static void add_latecomer(struct rsci_generations *generations, uint32_t owner,
                          const struct rsci_generation_record *record, uint64_t lead_ns)
{
    struct member *member = member_of(generations, record->barrier, (uint32_t)record->last_node);
    if (!member)
        return;
    struct rsci_barrier_late_record *late = &member->late;
    late->time = record->time;
    late->barrier = record->barrier;
    late->last_node = (uint64_t)record->last_node;
    late->times_last++;
    rsci_accumulate(&late->lead_ns, lead_ns);
    if (lead_ns >= late->longest_lead_ns) {
        late->generation = record->generation;
        late->longest_lead_ns = lead_ns;
        late->precondition = record->precondition;
        late->operation = record->operation;
        late->arrived = record->arrived;
        late->received = record->received;
        late->triggered = record->time;
    }
    rsci_addendum_add(&generations->addendum, owner,
                      rsci_record_of(RSCI_RECORD_BARRIER_LATE, late));
}

/* A node that asked after the trigger was not kept waiting by its notice. */
static void add_notice(struct rsci_generations *generations,
                       const struct rsci_seen_generation *seen, const struct part *part,
                       struct member *member)
{
    bool was_waiting = part->subscription && part->subscription->time <= seen->triggered;
    int64_t time = part->notice->time;
    int64_t triggered = RSCI_MIN(seen->triggered + part->offset_ns, time);
    struct rsci_notified_record notice = {time, 1, seen->barrier, seen->number,
                                          was_waiting ? triggered : RSCI_ABSENT};
    rsci_addendum_add(&generations->addendum, part->node,
                      rsci_record_of(RSCI_RECORD_NOTIFIED, &notice));
    if (!was_waiting)
        return;
    struct rsci_barrier_notices_record *total = &member->notices;
    total->time = RSCI_MAX(total->time, time);
    total->barrier = seen->barrier;
    total->notices++;
    rsci_accumulate(&total->delay_ns, (uint64_t)(time - triggered));
    rsci_keep_largest(&total->longest_delay_ns, (uint64_t)(time - triggered));
    rsci_addendum_add(&generations->addendum, part->node,
                      rsci_record_of(RSCI_RECORD_BARRIER_NOTICES, total));
}

static void add_members(struct rsci_generations *generations,
                        const struct rsci_seen_generation *seen)
{
    EACH_PART (part, generations) {
        struct member *member = member_of(generations, seen->barrier, part->node);
        if (!member)
            continue;
        if (seen->number > member->generation) {
            member->arrivals = part->received;
            member->generation = seen->number;
        }
        if (part->notice)
            add_notice(generations, seen, part, member);
    }
}

void rsci_generations_add(struct rsci_generations *generations, struct rsci_seen_generation *seen)
{
    struct barrier *barrier =
        rsci_table_row(&generations->barriers, RSCI_KEY(seen->barrier), sizeof *barrier);
    if (!barrier)
        return;
    struct rsci_generation_record record = {
        .time = seen->triggered,
        .weight = 1,
        .barrier = seen->barrier,
        .generation = seen->number,
        .last_node = RSCI_ABSENT,
        .first_arrived = RSCI_ABSENT,
        .arrived = RSCI_ABSENT,
        .received = RSCI_ABSENT,
        .called = RSCI_ABSENT,
    };
    uint64_t arrivals = find_parts(generations, seen);
    bool has_all = seen->expected == 0 || arrivals == seen->expected;
    uint64_t lead_ns = has_all ? find_last(generations, seen->owner, &record) : 0;

    struct rsci_barrier_record *total = &barrier->total;
    total->time = record.time;
    total->barrier = seen->barrier;
    total->generations++;
    if (record.last_node != RSCI_ABSENT) {
        uint64_t spread_ns = (uint64_t)(record.arrived - record.first_arrived);
        total->measured++;
        rsci_accumulate(&total->spread_ns, spread_ns);
        rsci_keep_largest(&total->longest_spread_ns, spread_ns);
        add_latecomer(generations, seen->owner, &record, lead_ns);
    }
    rsci_keep_largest(&barrier->reached, seen->number);
    struct rsci_addendum *addendum = &generations->addendum;
    rsci_addendum_add(addendum, seen->owner, rsci_record_of(RSCI_RECORD_GENERATION, &record));
    rsci_addendum_add(addendum, seen->owner, rsci_record_of(RSCI_RECORD_BARRIER, total));
    add_members(generations, seen);
}

/* ---- A generation that did not ---- */

static bool saw_all_to_the_end(const struct rsci_run *run, const struct rsci_node_log *log)
{
    return log->audit.final && log->audit.records_lost == 0 && !run->lost_chunks &&
           !log->level_changed[RSC_DOMAIN_BARRIER] && !log->lacks_early_detail;
}

/* A list of the nodes that arrived more often in the generation before. */
static struct rsci_buffer list_absent(struct rsci_generations *generations,
                                      const struct rsci_seen_generation *seen)
{
    uint32_t nodes = generations->addendum.run->node_count;
    struct rsci_buffer list = {0};
    uint64_t *absent = rsci_array_add(&list, (1 + (size_t)nodes) * sizeof *absent);
    uint64_t *arrivals = rsci_allocate(nodes * sizeof *arrivals);
    EACH_PART (part, generations)
        arrivals[part->node] = part->received;
    for (uint32_t node = 0; node < nodes; node++) {
        const struct member *member =
            rsci_table_find(&generations->members, RSCI_KEY(seen->barrier, node));
        if (member && member->generation + 1 == seen->number && member->arrivals > arrivals[node])
            absent[++absent[0]] = node;
    }
    free(arrivals);
    return list;
}

void rsci_generations_add_open(struct rsci_generations *generations,
                               struct rsci_seen_generation *seen)
{
    const struct rsci_run *run = generations->addendum.run;
    const struct rsci_node_log *log = rsci_run_node(run, seen->owner);
    const struct barrier *barrier =
        rsci_table_find(&generations->barriers, RSCI_KEY(seen->barrier));
    if (!log || !saw_all_to_the_end(run, log) ||
        seen->number != (barrier ? barrier->reached : 0) + 1)
        return;
    uint64_t arrivals = find_parts(generations, seen);
    if (arrivals == 0 || arrivals >= seen->expected)
        return;
    int64_t end = rsci_node_job_time(log, log->latest);
    if (!barrier)
        rsci_addendum_add(
            &generations->addendum, seen->owner,
            (struct rsci_record){RSCI_RECORD_BARRIER, .barrier = {end, .barrier = seen->barrier}});
    struct rsci_buffer absent = list_absent(generations, seen);
    struct rsci_barrier_unfinished_record record = {end, seen->barrier, seen->number,
                                                    seen->expected - arrivals,
                                                    RSCI_BUFFER_ITEMS(&absent, uint64_t)};
    rsci_addendum_add(&generations->addendum, seen->owner,
                      rsci_record_of(RSCI_RECORD_BARRIER_UNFINISHED, &record));
    rsci_buffer_fini(&absent);
}
