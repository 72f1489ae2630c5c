#include "profiling/live/errand.h"

#include <string.h>

#include "profiling/live/replies.h"
#include "profiling/log/batch.h"
#include "profiling/monitor/journal.h"
#include "profiling/monitor/preamble.h"
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"
#include "profiling/stall/testimony.h"

#define MOST_REPLY_BYTES RSCI_MIB

/* Urgency counts tenths of the workers' time that was busy, and this much for each sign of trouble.
 */
enum {
    FULL_URGENCY = 10
};

struct draft {
    struct rsci_batch batch;
    struct rsci_chunk_header next_chunk;
    struct rsci_chunk_packer *packer;
    struct rsci_buffer *reply;
    bool has_episode;
    bool has_latecomer;
};

static void end_chunk(struct draft *draft)
{
    struct rsci_chunk_header header = draft->next_chunk;
    struct rsci_buffer body = {0};
    struct rsci_buffer chunk = {0};
    if (draft->batch.records == 0)
        return;
    draft->next_chunk.sequence++;
    if (rsci_batch_seal(&draft->batch, &header, &body) != RSC_OK ||
        rsci_chunk_pack(draft->packer, header, rsci_buffer_bytes(&body), &chunk) != RSC_OK)
        draft->reply->failed = true;
    else if (draft->reply->size + chunk.size <= MOST_REPLY_BYTES)
        rsci_buffer_append(draft->reply, chunk.data, chunk.size);
    rsci_buffer_fini(&body);
    rsci_buffer_fini(&chunk);
}

static void add_to_draft(void *context, enum rsci_record_type type, const void *record)
{
    struct draft *draft = context;
    draft->has_episode |= type == RSCI_RECORD_EPISODE;
    draft->has_latecomer |= type == RSCI_RECORD_BARRIER_LATE;
    rsci_batch_add(&draft->batch, type, record);
    if (rsci_batch_full(&draft->batch))
        end_chunk(draft);
}

static void add_basics(rsc_profiler *profiler, struct rsci_sink sink,
                       const enum rsc_level levels[RSCI_DOMAINS],
                       const struct rsci_pulse_record *pulse)
{
    struct rsci_run_record run = rsci_preamble_run(profiler, levels);
    if (profiler->host.node > 0)
        run.command = NULL; /* it is long, and one copy will do */
    struct rsci_clock_record clock = rsci_clock_sync_glance(profiler);
    rsci_sink_add(sink, RSCI_RECORD_RUN, &run);
    rsci_sink_add(sink, RSCI_RECORD_CLOCK, &clock);
    rsci_sink_add(sink, RSCI_RECORD_PULSE, pulse);
}

/* Returns the last kind. */
static rsc_kind add_names(rsc_profiler *profiler, struct rsci_sink sink)
{
    int64_t now = (int64_t)rsci_now(profiler);
    uint32_t count = rsci_kinds_count(&profiler->kinds);
    for (rsc_kind id = 1; id < count; id++) {
        const struct rsci_kind *kind = &profiler->kinds.entries[id];
        struct rsci_kind_record record = {now, id, kind->kind_class, kind->inside, kind->name};
        rsci_sink_add(sink, RSCI_RECORD_KIND, &record);
    }
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        struct rsci_thread_record record = {now, recorder->thread, recorder->role, recorder->name,
                                            recorder->processor};
        rsci_sink_add(sink, RSCI_RECORD_THREAD, &record);
    }
    return count - 1;
}

static void add_detail(rsc_profiler *profiler, struct rsci_sink sink, enum rsci_errand errand,
                       const enum rsc_level levels[RSCI_DOMAINS])
{
    rsc_kind last_kind = add_names(profiler, sink);
    if (errand != RSCI_ERRAND_STATUS)
        rsci_waits_add(profiler, sink);
    if (errand == RSCI_ERRAND_SWEEP_WITH_STACKS)
        rsci_thread_stacks_add(profiler, sink);
    rsci_totals_show(profiler, sink, levels, last_kind);
}

static void dump_to_log(rsc_profiler *profiler, int64_t issued)
{
    if (!profiler->journal || issued == profiler->live.last_dump)
        return;
    profiler->live.last_dump = issued;
    struct rsci_sink log = rsci_totals_log(profiler->journal);
    struct rsci_pulse_record pulse = rsci_pulse_take(profiler);
    rsci_journal_add_names(profiler, pulse.time);
    rsci_sink_add(log, RSCI_RECORD_PULSE, &pulse);
    rsci_waits_add(profiler, log);
    rsci_thread_stacks_add(profiler, log);
    rsci_totals_add(profiler, RSC_LEVEL_SUMMARY, RSC_LEVEL_TRACE);
}

static uint32_t busy_tenths(struct rsci_pulse_record *before, const struct rsci_pulse_record *now)
{
    uint64_t busy_ns = rsci_excess(now->worker_busy_ns, before->worker_busy_ns);
    uint64_t wall_ns = rsci_excess(now->worker_wall_ns, before->worker_wall_ns);
    *before = *now;
    return wall_ns ? (uint32_t)(RSCI_MIN(busy_ns, wall_ns) * FULL_URGENCY / wall_ns) : 0;
}

void rsci_errand_run(rsc_profiler *profiler, const struct rsci_directive *directive, int64_t issued,
                     struct rsci_buffer *reply)
{
    if (directive->errand == RSCI_ERRAND_SET)
        rsci_steer(profiler, directive, issued);
    if (directive->errand == RSCI_ERRAND_DUMP)
        dump_to_log(profiler, issued);

    enum rsc_level levels[RSCI_DOMAINS];
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++)
        levels[domain] = rsci_standing_level(&profiler->levels, domain);
    struct rsci_reply_header header = {.node = profiler->host.node};
    struct draft draft = {.next_chunk = {.run_id = profiler->host.run_id, .node = header.node},
                          .packer = &profiler->live.packer,
                          .reply = reply};
    struct rsci_sink sink = {add_to_draft, &draft};
    struct rsci_pulse_record pulse = rsci_pulse_take(profiler);
    rsci_buffer_extend(reply, sizeof header);
    add_basics(profiler, sink, levels, &pulse);
    end_chunk(&draft);
    header.basic_bytes = (uint32_t)(reply->size - sizeof header);
    if (directive->errand != RSCI_ERRAND_SET && directive->errand != RSCI_ERRAND_DUMP)
        add_detail(profiler, sink, directive->errand, levels);
    end_chunk(&draft);
    header.detail_bytes = (uint32_t)(reply->size - sizeof header - header.basic_bytes);
    header.urgency = busy_tenths(&profiler->live.last_pulse, &pulse) +
                     FULL_URGENCY * (uint32_t)(draft.has_episode + draft.has_latecomer);
    if (!reply->failed)
        memcpy(reply->data, &header, sizeof header);
    rsci_batch_fini(&draft.batch);
}
