/* The lines for what is neither an item nor told as a change. */
#include <inttypes.h>

#include "profiling/option_lists.h"
#include "profiling/profiler.h"
#include "profiling/sink/line.h"

static void say_level(struct rsci_line *line, uint64_t domain, uint64_t level)
{
    rsci_say(line, "%s=%s", rsci_domain_flag_name((enum rsc_domain)domain),
             rsci_level_flag_name((enum rsc_level)level));
}

static void say_run(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_run_record *run = &record->run;
    const uint64_t levels[RSCI_DOMAINS] = {
        [RSC_DOMAIN_OPS] = run->ops_level,
        [RSC_DOMAIN_BGWORK] = run->bgwork_level,
        [RSC_DOMAIN_NETWORK] = run->network_level,
        [RSC_DOMAIN_BARRIER] = run->barrier_level,
    };
    rsci_say(line, "started \"%s\" as process %" PRIu64 " on %s, at ", run->program, run->process,
             run->host);
    for (uint64_t domain = 0; domain < RSCI_DOMAINS; domain++) {
        rsci_say(line, "%s", domain ? "," : "");
        say_level(line, domain, levels[domain]);
    }
}

static void say_new_level(struct rsci_line *line, const struct rsci_record *record)
{
    rsci_say(line, "level ");
    say_level(line, record->level.domain, record->level.level);
}

static void say_meta(struct rsci_line *line, const struct rsci_record *record)
{
    if (record->meta.author != RSCI_BY_PROFILER)
        rsci_say(line, "note \"%s\": %s", record->meta.key, record->meta.value);
}

static void say_audit(struct rsci_line *line, const struct rsci_record *record)
{
    if (record->audit.final)
        rsci_say(line, "finished; records lost: %" PRIu64, record->audit.records_lost);
}

static void say_gap(struct rsci_line *line, const struct rsci_record *record)
{
    rsci_say(line, "records lost: %" PRIu64, record->gap.records);
}

static void say_episode(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_episode_record *episode = &record->episode;
    rsci_say(line, "congestion towards node %" PRIu64, episode->peer);
    if (episode->withdrawn) {
        rsci_say(line, " was a false alarm");
        return;
    }
    rsci_say(line, " %s %s, peak age %s, peak backlog %s",
             episode->ongoing ? "has lasted" : "ended after",
             rsci_spell_ns((uint64_t)RSCI_MAX(episode->time - episode->start, 0)).text,
             rsci_spell_ns(episode->peak_age_ns).text,
             rsci_spell_bytes(episode->peak_backlog_bytes).text);
    for (uint64_t i = 1; i + 2 <= episode->kinds[0]; i += 3)
        rsci_say(line, ", %" PRIu64 " \"%s\"", episode->kinds[i + 1],
                 rsci_kind_label(line, episode->kinds[i]));
}

static void say_barrier(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_barrier_record *barrier = &record->barrier;
    if (barrier->generations == 0)
        return;
    rsci_say_barrier(line, barrier->barrier);
    rsci_say(line, ": so far %" PRIu64 " triggered", barrier->generations);
    if (barrier->measured > 0)
        rsci_say(line, ", mean spread %s, longest %s",
                 rsci_spell_ns(barrier->spread_ns / barrier->measured).text,
                 rsci_spell_ns(barrier->longest_spread_ns).text);
}

static void say_latecomer(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_barrier_late_record *late = &record->barrier_late;
    rsci_say_barrier(line, late->barrier);
    rsci_say(line, ": so far node %" PRIu64 " was last in %" PRIu64 ", by %s in all",
             late->last_node, late->times_last, rsci_spell_ns(late->lead_ns).text);
}

static void say_unfinished(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_barrier_unfinished_record *left = &record->barrier_unfinished;
    rsci_say_barrier(line, left->barrier);
    rsci_say(line, " generation %" PRIu64 " was left %" PRIu64 " short", left->generation,
             left->missing_arrivals);
    for (uint64_t i = 1; left->absent_nodes && i <= left->absent_nodes[0]; i++)
        rsci_say(line, "%s %" PRIu64, i == 1 ? ", without node" : ",", left->absent_nodes[i]);
}

static void say_memory(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_memory_record *memory = &record->memory;
    if (memory->peak_used_bytes > 0)
        rsci_say(line, "memory \"%s\": %s of %s in use, peak %s", memory->name,
                 rsci_spell_bytes(memory->used_bytes).text,
                 rsci_spell_bytes(memory->capacity_bytes).text,
                 rsci_spell_bytes(memory->peak_used_bytes).text);
}

static void say_counter(struct rsci_line *line, const struct rsci_record *record)
{
    rsci_say_kind(line, record->counter.kind);
    rsci_say(line, ": %" PRId64, record->counter.value);
}

static void say_census(struct rsci_line *line, const struct rsci_record *record)
{
    rsci_say(line, "census: %" PRIu64 " waiting or waited for",
             record->census.entries + record->census.left_out);
}

/* Only those that point to a place in the program. `rscope why` follows the rest. */
static void say_entry(struct rsci_line *line, const struct rsci_record *record)
{
    const struct rsci_entry_record *entry = &record->entry;
    if (entry->entry_type == RSC_ENTRY_TASK)
        rsci_say(line, "task \"%s\"", entry->kind ? entry->kind : "");
    else if (entry->entry_type == RSC_ENTRY_THREAD)
        rsci_say(line, "a thread of the program");
    else
        return;
    rsci_say(line, " is blocked on event %#" PRIx64, entry->awaits);
    if (entry->place && entry->place[0])
        rsci_say(line, " in %s", entry->place);
}

static void (*const sayers[RSCI_RECORD_TYPES_END])(struct rsci_line *line,
                                                   const struct rsci_record *record) = {
    [RSCI_RECORD_RUN] = say_run,
    [RSCI_RECORD_LEVEL] = say_new_level,
    [RSCI_RECORD_META] = say_meta,
    [RSCI_RECORD_AUDIT] = say_audit,
    [RSCI_RECORD_GAP] = say_gap,
    [RSCI_RECORD_EPISODE] = say_episode,
    [RSCI_RECORD_BARRIER] = say_barrier,
    [RSCI_RECORD_BARRIER_LATE] = say_latecomer,
    [RSCI_RECORD_BARRIER_UNFINISHED] = say_unfinished,
    [RSCI_RECORD_MEMORY] = say_memory,
    [RSCI_RECORD_COUNTER] = say_counter,
    [RSCI_RECORD_CENSUS] = say_census,
    [RSCI_RECORD_ENTRY] = say_entry,
};

void rsci_say_news(struct rsci_line *line, const struct rsci_record *record)
{
    if (sayers[record->type])
        sayers[record->type](line, record);
}
