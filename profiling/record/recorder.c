#include "profiling/record/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"
#include "profiling/profiler.h"
#include "profiling/record/histogram.h"

/* The run delay is too dear for every span. It is read after long ones, now and then, and when
 * the domain has been switched. */
#define LONG_SPAN_NS (100 * RSCI_US)
#define DELAY_PERIOD_NS (10 * RSCI_MS)

#define HOT static inline __attribute__((always_inline))

static void introduce(rsc_profiler *profiler, struct rsci_mail *mail)
{
    rsci_list_append(&profiler->recorders,
                     &RSCI_CONTAINER(mail, rsc_recorder, introduction)->in_profiler);
}

rsc_status rsc_recorder_create(rsc_profiler *profiler, enum rsc_role role, const char *name,
                               rsc_recorder **recorder)
{
    RSCI_REQUIRE(profiler != NULL && recorder != NULL);
    RSCI_REQUIRE(role == RSC_ROLE_WORKER || role == RSC_ROLE_PROCESSOR);
    RSCI_TRY(rsci_name_check("recorder", name));
    rsc_recorder *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->clock = profiler->clock;
    made->domain =
        &profiler->domains[role == RSC_ROLE_WORKER ? RSCI_DOMAIN_BGWORK : RSCI_DOMAIN_OPS];
    made->traces = made->domain->logged == RSC_LEVEL_TRACE;
    made->thread = rsci_counter_add_shared(&profiler->recorders_made, 1);
    made->role = role;
    memcpy(made->name, name, strlen(name) + 1);
    made->delay.fd = -1;
    atomic_init(&made->account, RSCI_ACCOUNT_ASLEEP);
    atomic_init(&made->since, rsci_domain_time(rsci_domain_gate(made->domain), rsci_now(profiler)));
    if (made->thread < profiler->detail.recorders)
        rsci_ring_init(&made->ring, profiler->detail.share_bytes);
    rsci_monitor_post(profiler, &made->introduction, introduce);
    *recorder = made;
    return RSC_OK;
}

void rsc_recorder_bind(rsc_recorder *recorder)
{
    rsci_run_delay_bind(&recorder->delay);
    recorder->delay_gate = rsci_domain_gate(recorder->domain);
}

void rsci_recorder_free(rsc_recorder *recorder)
{
    rsci_run_delay_unbind(&recorder->delay);
    rsci_ring_fini(&recorder->ring);
    free(recorder);
}

static __attribute__((noinline)) uint64_t descheduled_part(rsc_recorder *recorder, int64_t gate,
                                                           uint64_t now, uint64_t span_ns)
{
    uint64_t delay_ns = rsci_run_delay_take(&recorder->delay);
    /* A delay that built up while the domain was off is no part of this span. */
    bool was_on_throughout = gate == recorder->delay_gate;
    recorder->delay_gate = gate;
    recorder->delay_due = now + DELAY_PERIOD_NS;
    return was_on_throughout ? RSCI_MIN(delay_ns, span_ns) : 0;
}

HOT uint32_t running_account(const rsc_recorder *recorder)
{
    return atomic_load_explicit(&recorder->account, memory_order_relaxed);
}

HOT void credit(struct rsci_account *account, uint64_t ns)
{
    atomic_store_explicit(&account->ns, rsci_counter_get(&account->ns) + ns, memory_order_release);
}

struct closed_span {
    bool measured; /* the domain is on */
    uint64_t end;  /* in domain time */
    uint64_t local_end;
    uint64_t ns; /* without the descheduled part */
    uint64_t descheduled_ns;
};

/* Closes the running span into `charged`, and opens one in `next`. See Note [Accounts]. */
HOT struct closed_span turn(rsc_recorder *recorder, uint32_t charged, uint32_t next)
{
    int64_t gate = rsci_domain_gate(recorder->domain);
    uint64_t since = rsci_counter_get(&recorder->since);
    if (gate < 0 && since >= (uint64_t)~gate) {
        atomic_store_explicit(&recorder->account, next, memory_order_relaxed);
        return (struct closed_span){0};
    }
    struct closed_span span = {.local_end = rsci_clock_now(&recorder->clock)};
    /* Again after the clock, or a pause in between would run on past the end of a window. */
    gate = rsci_domain_gate(recorder->domain);
    span.measured = gate >= 0;
    span.end = span.measured ? span.local_end - (uint64_t)gate : (uint64_t)~gate;
    if (RSCI_UNLIKELY((int64_t)span.end < (int64_t)since))
        span.end = since;
    span.ns = span.end - since;
    bool look =
        span.ns > LONG_SPAN_NS || span.end >= recorder->delay_due || gate != recorder->delay_gate;
    if (RSCI_UNLIKELY(look)) {
        span.descheduled_ns = descheduled_part(recorder, gate, span.end, span.ns);
        span.ns -= span.descheduled_ns;
    }

    rsci_counter_set(&recorder->since, 0);
    credit(&recorder->accounts[charged], span.ns);
    if (RSCI_UNLIKELY(look))
        credit(&recorder->accounts[RSCI_ACCOUNT_DESCHEDULED], span.descheduled_ns);
    atomic_store_explicit(&recorder->account, next, memory_order_release);
    atomic_store_explicit(&recorder->since, span.end, memory_order_release);
    return span;
}

HOT void count(struct rsci_account *account, uint64_t ns)
{
    rsci_counter_add(&account->count, 1);
    rsci_counter_raise(&account->longest_ns, ns);
    rsci_counter_add(&account->durations[rsci_duration_bucket(ns)], 1);
}

/* Closes a span of the running item, which may be one of its steps. */
HOT struct closed_span turn_in_item(rsc_recorder *recorder, uint32_t next)
{
    uint32_t account = running_account(recorder);
    struct closed_span span = turn(recorder, account, next);
    if (span.measured) {
        recorder->item.busy_ns += span.ns;
        recorder->item.descheduled_ns += span.descheduled_ns;
        if (account != recorder->item.kind)
            count(&recorder->accounts[account], span.ns);
    }
    return span;
}

HOT void trace_item(rsc_recorder *recorder, struct closed_span last)
{
    if (!recorder->traces)
        return;
    struct rsci_span_record *record =
        rsci_ring_reserve(&recorder->ring, RSCI_RECORD_SPAN, sizeof *record);
    if (!record)
        return;
    const struct rsci_item *item = &recorder->item;
    *record = (struct rsci_span_record){
        .time = (int64_t)last.local_end,
        .thread = recorder->thread,
        .kind = item->kind,
        .length_ns = last.end - item->began,
        .wait_ns = item->wait_ns,
        .descheduled_ns = item->descheduled_ns,
    };
    rsci_ring_commit(&recorder->ring, sizeof *record);
}

uint64_t rsc_probe_activate(const rsc_profiler *profiler)
{
    int64_t gate = rsci_domain_gate(&profiler->domains[RSCI_DOMAIN_BGWORK]);
    return gate < 0 ? 0 : rsci_domain_time(gate, rsci_now(profiler));
}

void rsc_probe_begin(rsc_recorder *recorder, rsc_kind kind, uint64_t activated)
{
    struct closed_span before = turn(recorder, running_account(recorder), kind);
    recorder->item = (struct rsci_item){
        .kind = kind,
        .began = before.end,
        .wait_ns = activated ? rsci_excess(before.end, activated) : 0,
    };
}

void rsc_probe_step(rsc_recorder *recorder, rsc_kind step)
{
    turn_in_item(recorder, step);
}

static void end_empty_poll(rsc_recorder *recorder)
{
    if (turn(recorder, RSCI_ACCOUNT_POLLING, RSCI_ACCOUNT_POLLING).measured)
        rsci_counter_add(&recorder->accounts[recorder->item.kind].empty_polls, 1);
}

void rsc_probe_end(rsc_recorder *recorder, bool moved)
{
    const struct rsci_item *item = &recorder->item;
    if (!moved && running_account(recorder) == item->kind) {
        end_empty_poll(recorder);
        return;
    }
    struct closed_span last = turn_in_item(recorder, RSCI_ACCOUNT_POLLING);
    if (!last.measured)
        return;
    struct rsci_account *account = &recorder->accounts[item->kind];
    count(account, item->busy_ns);
    if (item->wait_ns) {
        rsci_counter_add(&account->wait_ns, item->wait_ns);
        rsci_counter_raise(&account->longest_wait_ns, item->wait_ns);
    }
    trace_item(recorder, last);
}

uint64_t rsc_probe_pause(rsc_recorder *recorder)
{
    struct closed_span last = turn_in_item(recorder, RSCI_ACCOUNT_POLLING);
    if (last.measured)
        trace_item(recorder, last);
    return recorder->item.busy_ns;
}

void rsc_probe_resume(rsc_recorder *recorder, rsc_kind kind, uint64_t paused)
{
    rsc_probe_begin(recorder, kind, 0);
    recorder->item.busy_ns = paused;
}

void rsc_probe_sleep(rsc_recorder *recorder)
{
    turn(recorder, running_account(recorder), RSCI_ACCOUNT_ASLEEP);
}

void rsc_probe_wake(rsc_recorder *recorder)
{
    recorder->delay_due = 0; /* even a short sleep ends with a wait for a core */
    turn(recorder, running_account(recorder), RSCI_ACCOUNT_POLLING);
}

void rsc_recorder_close(rsc_recorder *recorder)
{
    turn(recorder, running_account(recorder), RSCI_ACCOUNT_CLOSED);
    rsci_run_delay_unbind(&recorder->delay);
}
