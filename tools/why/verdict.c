#include "tools/why/verdict.h"

#include <string.h>

#include "base/counter.h"
#include "tools/load/figures.h"

#define MOVING_NS ((uint64_t)(1250 * RSCI_MS)) /* what has moved within this still does */
#define UNLOGGED_NS ((uint64_t)(750 * RSCI_MS))
#define NEARLY_IDLE 0.02
#define BRISK_PER_SECOND                                                    \
    100.0 /* completions on each node; tiny tasks leave processors idle too \
           */

enum {
    FEWEST_LIVELOCK_MOVES = 8,
    PAUSES_OF_GRACE = 2
};

#define AS_RULING(NAME, verdict, sureness) {verdict, RSCI_SURE_##sureness},
static const struct {
    const char *name;
    enum rsci_sureness sureness;
} rulings[] = {RSCI_REASONS(AS_RULING)};

/* A log ends a little before its job, which must get the verdict that it had while it lived. */
static uint64_t stuck_ns(const struct rsci_verdict *verdict)
{
    return RSCI_STUCK_NS - (verdict->has_ended ? UNLOGGED_NS : 0);
}

typedef bool (*node_test)(const struct rsci_hearing *hearing, uint32_t node);

/* Returns whether there are any. */
static bool name_nodes(struct rsci_verdict *verdict, node_test test)
{
    for (uint32_t node = 0; node < verdict->hearing.run->node_count; node++) {
        if (test(&verdict->hearing, node))
            rsci_node_list_add(&verdict->nodes, node);
    }
    return rsci_node_list_count(&verdict->nodes) > 0;
}

static bool has_gone_quiet(const struct rsci_hearing *hearing, uint32_t node)
{
    enum rsci_presence presence = hearing->statements[node].presence;
    return presence == RSCI_FELL_SILENT || presence == RSCI_STOPPED ||
           (presence == RSCI_ABSENT_NODE && hearing->source == RSCI_FROM_SWEEP);
}

static bool is_absent(const struct rsci_hearing *hearing, uint32_t node)
{
    return hearing->statements[node].presence == RSCI_ABSENT_NODE;
}

/* On a node that moves, a lock may just have been busy. */
static bool is_stuck_with_lock(const struct rsci_hearing *hearing, uint32_t node)
{
    return hearing->statements[node].last.still_ns >= MOVING_NS &&
           rsci_hearing_find(hearing, node, RSC_ENTRY_UNREAD);
}

static bool is_unheard(const struct rsci_hearing *hearing, uint32_t node)
{
    return has_gone_quiet(hearing, node) || is_stuck_with_lock(hearing, node);
}

static bool runs_operation(const struct rsci_hearing *hearing, uint32_t node)
{
    const struct rsci_pulse_record *last = &hearing->statements[node].last;
    return last->running > 0 || last->ready_tasks > 0;
}

static bool is_computing(const struct rsci_hearing *hearing, uint32_t node)
{
    const struct rsci_statement *statement = &hearing->statements[node];
    uint64_t cpu_ns = rsci_excess(rsci_told(statement->last.program_cpu_ns),
                                  rsci_told(statement->earlier.program_cpu_ns));
    return statement->last.still_ns < MOVING_NS &&
           rsci_is_computing(cpu_ns, rsci_window_ns(statement));
}

static bool is_working(const struct rsci_hearing *hearing, uint32_t node)
{
    return hearing->statements[node].last.working > 0;
}

static bool is_moving(const struct rsci_hearing *hearing, uint32_t node)
{
    const struct rsci_statement *statement = &hearing->statements[node];
    return statement->presence == RSCI_HEARD && statement->last.still_ns < MOVING_NS;
}

static bool is_outside_runtime(const struct rsci_hearing *hearing, uint32_t node)
{
    return hearing->statements[node].has_census &&
           !rsci_hearing_find(hearing, node, RSC_ENTRY_STARTUP) &&
           !rsci_hearing_find(hearing, node, RSC_ENTRY_SHUTDOWN);
}

static bool is_growing(const struct rsci_hearing *hearing, uint32_t node)
{
    const struct rsci_statement *statement = &hearing->statements[node];
    return statement->presence == RSCI_HEARD && statement->last.settled_ns < RSCI_STUCK_NS;
}

static void name_receivers(struct rsci_verdict *verdict)
{
    for (size_t i = 0; i < rsci_hearing_entry_count(&verdict->hearing); i++) {
        const struct rsci_entry *entry = rsci_hearing_entry(&verdict->hearing, i);
        if (rsci_entry_is(entry, RSC_ENTRY_MESSAGES) &&
            entry->said.peer < verdict->hearing.run->node_count)
            rsci_node_list_add(&verdict->nodes, entry->said.peer);
    }
    rsci_node_list_sort(&verdict->nodes);
}

static bool is_slow(const struct rsci_pace *pace)
{
    bool is_idle = pace->processor_wall_ns
                       ? rsci_share(pace->processor_busy_ns, pace->processor_wall_ns) < NEARLY_IDLE
                       : pace->running == 0;
    bool completes = pace->operations.count > 0 || pace->generations.count > 0 || pace->rhythm_ns;
    return is_idle && completes &&
           pace->operations.per_second + pace->generations.per_second <
               BRISK_PER_SECOND * pace->nodes;
}

/* Messages that are being worked off do not go round in circles. */
static bool is_draining(const struct rsci_pace *pace)
{
    uint64_t handled = pace->messages.count;
    return pace->in_flight > 0 &&
           (pace->in_flight >= handled ||
            rsci_excess(pace->in_flight_before, pace->in_flight) > handled / 2);
}

/* A burst is no livelock, and nor are the messages of a program that goes on launching. */
static bool goes_in_circles(const struct rsci_verdict *verdict)
{
    const struct rsci_hearing *hearing = &verdict->hearing;
    const struct rsci_pace *pace = &verdict->pace;
    if (pace->messages.count + pace->work_items.count < FEWEST_LIVELOCK_MOVES ||
        pace->settled_ns < stuck_ns(verdict) || is_draining(pace))
        return false;
    for (uint32_t node = 0; node < hearing->run->node_count; node++) {
        if (is_moving(hearing, node) &&
            hearing->statements[node].last.moving_ns >= stuck_ns(verdict))
            return true;
    }
    return false;
}

/* See Note [Stillness]. */
static enum rsci_reason judge_stillness(struct rsci_verdict *verdict)
{
    const struct rsci_pace *pace = &verdict->pace;
    const struct rsci_chains *chains = &verdict->chains;
    if (pace->still_ns < stuck_ns(verdict))
        return RSCI_REASON_SETTLING;
    if (!pace->tells_messages && verdict->hearing.run->node_count > 1)
        return RSCI_REASON_UNTOLD;
    enum rsci_chain_end end = rsci_chains_first_end(chains, RSCI_ENDS_IN_CYCLE);
    if (pace->blocked == 0 && end != RSCI_ENDS_IN_CYCLE &&
        (pace->tells_blocked || end == RSCI_CHAIN_ENDS)) {
        if (!pace->tells_blocked)
            return RSCI_REASON_UNTOLD;
        name_nodes(verdict, is_outside_runtime);
        return RSCI_REASON_IDLE;
    }
    if (end < RSCI_ENDS_UNKNOWN)
        rsci_node_list_add_all(&verdict->nodes, &chains->blamed[end]);
    return RSCI_REASON_DEADLOCK;
}

static enum rsci_reason judge_stall(struct rsci_verdict *verdict)
{
    const struct rsci_pace *pace = &verdict->pace;
    if (name_nodes(verdict, runs_operation))
        return RSCI_REASON_LONG_TASK;
    if (name_nodes(verdict, is_computing))
        return RSCI_REASON_COMPUTING;
    if (goes_in_circles(verdict) && name_nodes(verdict, is_moving))
        return RSCI_REASON_LIVELOCK;
    if (name_nodes(verdict, is_working))
        return RSCI_REASON_LONG_WORK;
    if (pace->settled_ns < stuck_ns(verdict) && name_nodes(verdict, is_growing))
        return RSCI_REASON_GROWING;
    if (pace->in_flight == 0)
        return judge_stillness(verdict);
    name_receivers(verdict);
    return RSCI_REASON_DELAYED;
}

/* The nodes finish together, so one that has speaks for those whose logs are lost. */
static bool has_finished(const struct rsci_run *run)
{
    return run->nodes_unfinished == 0;
}

static enum rsci_reason judge(struct rsci_verdict *verdict)
{
    const struct rsci_pace *pace = &verdict->pace;
    if (has_finished(verdict->hearing.run))
        return RSCI_REASON_FINISHED;
    if (name_nodes(verdict, has_gone_quiet)) {
        rsci_node_list_fini(&verdict->nodes);
        name_nodes(verdict, is_unheard);
        return RSCI_REASON_SILENT;
    }
    if (name_nodes(verdict, is_absent))
        return RSCI_REASON_NO_PULSE;
    if (!pace->tells_completions)
        return RSCI_REASON_UNTOLD;
    if (pace->stalled_ns >= stuck_ns(verdict) && name_nodes(verdict, is_stuck_with_lock))
        return RSCI_REASON_LOCK_HELD;
    /* A crawl keeps its pauses, so one more is no stall until it is much longer. */
    if (pace->stalled_ns >= stuck_ns(verdict) &&
        pace->stalled_ns / PAUSES_OF_GRACE >= pace->rhythm_ns)
        return judge_stall(verdict);
    return is_slow(pace) ? RSCI_REASON_SLOW : RSCI_REASON_COMPLETING;
}

void rsci_verdict_init(struct rsci_verdict *verdict, struct rsci_run *run, enum rsci_source source)
{
    memset(verdict, 0, sizeof *verdict);
    rsci_hearing_init(&verdict->hearing, run, source);
    verdict->pace = rsci_pace_of(&verdict->hearing);
    rsci_chains_init(&verdict->chains, &verdict->hearing);
    rsci_likeness_init(&verdict->groups, &verdict->hearing, &verdict->chains);
    verdict->reason = judge(verdict);
    for (uint32_t node = 0; node < run->node_count; node++) {
        if (verdict->hearing.statements[node].is_lost)
            rsci_node_list_add(&verdict->lost, node);
    }
}

void rsci_verdict_note_end(struct rsci_verdict *verdict)
{
    const struct rsci_run *run = verdict->hearing.run;
    for (uint32_t node = 0; node < run->node_count; node++) {
        if (verdict->hearing.statements[node].presence == RSCI_STOPPED)
            return;
    }
    verdict->has_ended = true;
    rsci_node_list_fini(&verdict->nodes);
    enum rsci_reason reason = verdict->last_doing = judge(verdict);
    bool has_lost = rsci_node_list_count(&verdict->lost) > 0;
    bool seemed_to_run = reason >= (has_lost ? RSCI_REASON_SLOW : RSCI_REASON_COMPLETING);
    bool died_young = reason == RSCI_REASON_NO_PULSE && run->nodes_read == run->node_count;
    bool told_nothing = reason == RSCI_REASON_UNTOLD && !verdict->pace.tells_completions;
    verdict->reason = seemed_to_run || died_young || told_nothing ? RSCI_REASON_ENDED : reason;
}

void rsci_verdict_fini(struct rsci_verdict *verdict)
{
    rsci_node_list_fini(&verdict->nodes);
    rsci_node_list_fini(&verdict->lost);
    rsci_likeness_fini(&verdict->groups);
    rsci_chains_fini(&verdict->chains);
    rsci_hearing_fini(&verdict->hearing);
}

const char *rsci_verdict_name(const struct rsci_verdict *verdict)
{
    return rulings[verdict->reason].name;
}

const struct rsci_node_list *rsci_verdict_nodes(const struct rsci_verdict *verdict)
{
    bool is_loss = verdict->reason == RSCI_REASON_ENDED && rsci_node_list_count(&verdict->lost) > 0;
    return is_loss ? &verdict->lost : &verdict->nodes;
}

enum rsci_sureness rsci_verdict_sureness(const struct rsci_verdict *verdict)
{
    return rulings[verdict->reason].sureness;
}
