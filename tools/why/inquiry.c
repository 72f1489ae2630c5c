#include "tools/why/inquiry.h"

#include <string.h>

#include "base/clock.h"
#include "base/counter.h"
#include "base/status.h"
#include "base/thread.h"
#include "tools/why/skim.h"

#define BUDGET_NS (4400 * RSCI_MS)
#define PAUSE_NS (400 * RSCI_MS)
#define DUMPING_NS (1200 * RSCI_MS) /* until the logs have it */
#define SKIMMED_FROM_BYTES (2 * RSCI_MIB)
/* Logs that have not grown for this long have no writer. */
#define NO_GROWTH_NS (1500 * RSCI_MS)
/* The job's wall clock and ours may differ, so the age of a pulse proves its end only if it is
 * great, or if there is no time to watch. */
#define SURELY_OVER_NS ((uint64_t)(60 * RSCI_SECOND))
#define LIKELY_OVER_NS ((uint64_t)(3 * RSCI_SECOND))

/* What the looks so far have shown. Times are CLOCK_MONOTONIC. */
struct watch {
    unsigned looks;
    enum rsci_reason reason;
    uint64_t completed;
    uint64_t newest_unix_ns;
    int64_t grown_at;
    bool has_grown;
};

void rsci_inquiry_fini(struct rsci_inquiry *inquiry)
{
    if (inquiry->has_verdict)
        rsci_verdict_fini(&inquiry->verdict);
    if (inquiry->has_run)
        rsci_run_fini(&inquiry->run);
    if (inquiry->has_chunks)
        rsci_memory_log_fini(&inquiry->chunks);
    inquiry->has_verdict = inquiry->has_run = inquiry->has_chunks = false;
}

static void hold_chunks(struct rsci_inquiry *inquiry, bool are_there, struct rsci_buffer *chunks)
{
    inquiry->has_chunks = are_there;
    if (are_there)
        rsci_memory_log_init(&inquiry->chunks, rsci_buffer_bytes(chunks));
    rsci_buffer_fini(chunks);
}

/* Once a sweep has failed, there is no time to try another. */
static void sweep(struct rsci_inquiry *inquiry, bool with_stacks)
{
    struct rsci_buffer chunks = {0};
    hold_chunks(inquiry, rsci_contact_sweep(&inquiry->contact, with_stacks, &chunks), &chunks);
    if (!inquiry->has_chunks)
        inquiry->source = RSCI_FROM_LOGS;
    if (with_stacks && inquiry->contact.lacks_nodes && rsci_contact_dump(&inquiry->contact))
        rsci_pause(DUMPING_NS);
}

static rsc_status judge(struct rsci_inquiry *inquiry, const char *logs)
{
    struct rsci_buffer chunks = {0};
    if (inquiry->source == RSCI_FROM_LOGS)
        hold_chunks(inquiry, rsci_skim(logs, inquiry->contact.run_id, SKIMMED_FROM_BYTES, &chunks),
                    &chunks);
    inquiry->has_run = true;
    RSCI_TRY(rsci_run_init(&inquiry->run, inquiry->has_chunks ? inquiry->chunks.path : logs,
                           inquiry->contact.run));
    rsci_verdict_init(&inquiry->verdict, &inquiry->run, inquiry->source);
    inquiry->has_verdict = true;
    return RSC_OK;
}

static bool is_over(const struct watch *watch, int64_t looked_at, bool is_last_look)
{
    uint64_t age_ns =
        rsci_excess((uint64_t)rsci_system_time_ns(CLOCK_REALTIME), watch->newest_unix_ns);
    return looked_at - watch->grown_at >= NO_GROWTH_NS ||
           (!watch->has_grown && age_ns > (is_last_look ? LIKELY_OVER_NS : SURELY_OVER_NS));
}

/* Returns whether another look could not change the verdict. */
static bool weigh(struct watch *watch, struct rsci_verdict *verdict, int64_t looked_at,
                  bool is_last_look)
{
    const struct watch before = *watch;
    watch->looks++;
    watch->reason = verdict->reason;
    watch->completed = verdict->pace.completed;
    watch->newest_unix_ns = verdict->hearing.newest_unix_ns;
    if (before.looks == 0 || watch->newest_unix_ns != before.newest_unix_ns) {
        watch->grown_at = looked_at;
        watch->has_grown = before.looks > 0;
    }
    bool from_logs = verdict->hearing.source == RSCI_FROM_LOGS;
    if (from_logs && is_over(watch, looked_at, is_last_look)) {
        rsci_verdict_note_end(verdict);
        return true;
    }
    if (verdict->reason == RSCI_REASON_FINISHED)
        return true;
    if (from_logs && !watch->has_grown)
        return false;
    switch (rsci_verdict_sureness(verdict)) {
    case RSCI_SURE_AT_ONCE:
        return true;
    case RSCI_SURE_IF_REPEATED:
        return before.looks > 0 && before.reason == verdict->reason;
    default:
        /* In the logs a node that has just been stopped does not show yet, so only time will tell.
         */
        return !from_logs && before.looks > 0 && watch->completed > before.completed;
    }
}

rsc_status rsci_inquiry_init(struct rsci_inquiry *inquiry, const char *path, const char *wanted,
                             bool with_stacks)
{
    memset(inquiry, 0, sizeof *inquiry);
    int64_t deadline = rsci_monotonic_ns() + BUDGET_NS;
    RSCI_TRY(rsci_contact_init(&inquiry->contact, path, wanted));
    struct watch watch = {0};
    for (inquiry->source = RSCI_FROM_SWEEP;;) {
        rsci_inquiry_fini(inquiry);
        int64_t began = rsci_monotonic_ns();
        if (inquiry->source == RSCI_FROM_SWEEP)
            sweep(inquiry, with_stacks);
        if (inquiry->source == RSCI_FROM_LOGS)
            began = rsci_monotonic_ns();
        RSCI_TRY(judge(inquiry, path));
        int64_t now = rsci_monotonic_ns();
        bool is_last_look = now + PAUSE_NS + (now - began) > deadline;
        if (weigh(&watch, &inquiry->verdict, began, is_last_look) || is_last_look)
            return RSC_OK;
        rsci_pause(PAUSE_NS);
    }
}
