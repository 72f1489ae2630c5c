#include "profiling/stall/loss.h"

#include "profiling/monitor/journal.h"
#include "profiling/profiler.h"

/* Nodes that are killed together go one by one, and should not blame the first. */
#define GRACE_NS (200 * RSCI_MS)

static void log_loss(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct rsci_loss *loss = RSCI_CONTAINER(timer, struct rsci_loss, grace);
    loss->logged = atomic_load_explicit(&loss->reported, memory_order_relaxed);
    if (profiler->journal)
        rsci_journal_flush(profiler);
}

static void on_report(rsc_profiler *profiler, struct rsci_mail *mail)
{
    struct rsci_loss *loss = RSCI_CONTAINER(mail, struct rsci_loss, report);
    rsci_timer_set(profiler, &loss->grace, rsci_now(profiler) + GRACE_NS, log_loss);
}

void rsc_profiler_lost(rsc_profiler *profiler, uint32_t node)
{
    struct rsci_loss *loss = &profiler->watchdog.loss;
    uint32_t none = 0;
    if (atomic_compare_exchange_strong_explicit(&loss->reported, &none, node + 1,
                                                memory_order_relaxed, memory_order_relaxed))
        rsci_monitor_post(profiler, &loss->report, on_report);
}
