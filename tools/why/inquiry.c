#include "tools/why/inquiry.h"

#include <string.h>

#include "base/clock.h"
#include "base/counter.h"
#include "base/status.h"
#include "base/thread.h"

#define BUDGET_NS (4400 * RSCI_MS)
#define PAUSE_NS (400 * RSCI_MS)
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
    if (inquiry->has_sweep)
        rsci_memory_log_fini(&inquiry->sweep);
    inquiry->has_verdict = inquiry->has_run = inquiry->has_sweep = false;
}

static void sweep(struct rsci_inquiry *inquiry, bool with_stacks)
{
    struct rsci_buffer chunks = {0};
    inquiry->has_sweep = rsci_contact_sweep(&inquiry->contact, with_stacks, &chunks);
    if (inquiry->has_sweep)
        rsci_memory_log_init(&inquiry->sweep, rsci_buffer_bytes(&chunks));
    rsci_buffer_fini(&chunks);
}

static rsc_status judge(struct rsci_inquiry *inquiry, const char *logs)
{
    const char *path = inquiry->has_sweep ? inquiry->sweep.path : logs;
    inquiry->has_run = true;
    RSCI_TRY(rsci_run_init(&inquiry->run, path, inquiry->contact.run));
    rsci_verdict_init(&inquiry->verdict, &inquiry->run,
                      inquiry->has_sweep ? RSCI_FROM_SWEEP : RSCI_FROM_LOGS);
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
    if (verdict->reason == RSCI_REASON_SILENT)
        return before.looks > 0 && before.reason == RSCI_REASON_SILENT;
    /* A job that runs must be seen to complete something while we watch. In a log, that may be the
     * last thing that a node did before it was stopped, so only time will tell. */
    return rsci_verdict_is_firm(verdict) ||
           (!from_logs && before.looks > 0 && watch->completed > before.completed);
}

rsc_status rsci_inquiry_init(struct rsci_inquiry *inquiry, const char *path, const char *wanted,
                             bool with_stacks)
{
    memset(inquiry, 0, sizeof *inquiry);
    int64_t deadline = rsci_monotonic_ns() + BUDGET_NS;
    RSCI_TRY(rsci_contact_init(&inquiry->contact, path, wanted));
    struct watch watch = {0};
    for (bool may_sweep = true;; may_sweep = inquiry->has_sweep) {
        rsci_inquiry_fini(inquiry);
        int64_t began = rsci_monotonic_ns();
        if (may_sweep)
            sweep(inquiry, with_stacks);
        if (!inquiry->has_sweep)
            began = rsci_monotonic_ns();
        RSCI_TRY(judge(inquiry, path));
        int64_t now = rsci_monotonic_ns();
        bool is_last_look = now + PAUSE_NS + (now - began) > deadline;
        if (weigh(&watch, &inquiry->verdict, began, is_last_look) || is_last_look)
            return RSC_OK;
        rsci_pause(PAUSE_NS);
    }
}
