#include "profiling/monitor/sample.h"

#include "profiling/profiler.h"
#include "profiling/record/histogram.h"
#include "profiling/record/recorder.h"

enum {
    MOST_PASSES = 4
};

struct balances {
    uint64_t now; /* local time */
    uint32_t running;
    uint64_t running_ns;
    uint64_t ns[RSCI_ACCOUNTS]; /* the running span included */
};

static uint64_t acquire(const _Atomic uint64_t *word)
{
    return atomic_load_explicit(word, memory_order_acquire);
}

static void read_balances(const rsc_recorder *recorder, uint32_t kind_count,
                          struct balances *balances)
{
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        uint64_t since = acquire(&recorder->since);
        balances->now = rsci_clock_now(&recorder->clock);
        balances->running = atomic_load_explicit(&recorder->account, memory_order_acquire);
        for (uint32_t i = 0; i < RSCI_ACCOUNTS; i = i + 1 == kind_count ? RSC_MAX_KINDS : i + 1)
            balances->ns[i] = acquire(&recorder->accounts[i].ns);
        if (since != 0 && since == acquire(&recorder->since)) {
            uint64_t now = rsci_domain_time(rsci_domain_gate(recorder->domain), balances->now);
            balances->running_ns = rsci_excess(now, since);
            balances->ns[balances->running] += balances->running_ns;
            return;
        }
    }
}

static void add_account(struct rsci_kind_sample *sample, const struct rsci_account *account)
{
    sample->empty_polls += rsci_counter_get(&account->empty_polls);
    uint64_t count = rsci_counter_get(&account->count);
    if (count == 0)
        return;
    sample->count += count;
    sample->longest_ns = RSCI_MAX(sample->longest_ns, rsci_counter_get(&account->longest_ns));
    sample->wait_ns += rsci_counter_get(&account->wait_ns);
    sample->longest_wait_ns =
        RSCI_MAX(sample->longest_wait_ns, rsci_counter_get(&account->longest_wait_ns));
    rsci_histogram_add(sample->durations, account->durations, RSCI_DURATION_BUCKETS);
}

struct rsci_thread_time_record rsci_sample_recorder(const rsc_profiler *profiler,
                                                    const rsc_recorder *recorder,
                                                    struct rsci_kind_sample *kinds,
                                                    uint32_t kind_count)
{
    struct balances balances = {0};
    read_balances(recorder, kind_count, &balances);
    bool in_item = balances.running != RSCI_ACCOUNT_POLLING && balances.running < kind_count;
    bool sees_delay = atomic_load_explicit(&recorder->sees_delay, memory_order_relaxed);
    struct rsci_thread_time_record totals = {
        .time = (int64_t)balances.now,
        .thread = recorder->thread,
        .polling_ns = balances.ns[RSCI_ACCOUNT_POLLING],
        .asleep_ns = balances.ns[RSCI_ACCOUNT_ASLEEP],
        .descheduled_ns = sees_delay ? (int64_t)balances.ns[RSCI_ACCOUNT_DESCHEDULED] : RSCI_ABSENT,
        .current = in_item ? balances.running : RSC_NO_KIND,
        .current_ns = in_item ? (int64_t)balances.running_ns : RSCI_ABSENT,
    };
    for (rsc_kind kind = 1; kind < kind_count; kind++) {
        rsc_kind inside = profiler->kinds.entries[kind].inside;
        totals.busy_ns += balances.ns[kind];
        kinds[kind].busy_ns += balances.ns[kind];
        if (inside != RSC_NO_KIND)
            kinds[inside].busy_ns += balances.ns[kind];
        add_account(&kinds[kind], &recorder->accounts[kind]);
    }
    return totals;
}
