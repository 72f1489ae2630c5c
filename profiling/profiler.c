#include "profiling/profiler.h"

#include <stdlib.h>

#include "base/abi.h"
#include "base/status.h"
#include "profiling/monitor/journal.h"
#include "profiling/options.h"
#include "profiling/record/barrier.h"
#include "profiling/record/link.h"
#include "profiling/record/recorder.h"
#include "profiling/request/about_barrier.h"
#include "profiling/request/about_node.h"
#include "profiling/request/question.h"

static void release(rsc_profiler *profiler)
{
    rsci_questions_fini(profiler);
    rsci_map_fini(&profiler->barriers, rsci_barrier_probe_free);
    RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler)
        rsci_link_free(link);
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler)
        rsci_recorder_free(recorder);
    rsci_monitor_fini(&profiler->monitor);
    rsci_detail_fini(&profiler->detail);
    rsci_episodes_fini(&profiler->episodes);
    rsci_kinds_fini(&profiler->kinds);
    free(profiler);
}

rsc_status rsc_profiler_create(const struct rsc_host *host, const rsc_options *options,
                               rsc_profiler **profiler)
{
    struct rsc_host ours;
    RSCI_TRY(rsci_abi_import("struct rsc_host", host, &ours, sizeof ours));
    RSCI_REQUIRE(options != NULL && profiler != NULL);
    RSCI_REQUIRE(ours.node < ours.nodes && ours.nodes <= RSC_MAX_NODES);
    RSCI_TRY(rsci_options_check(options, ours.nodes));

    rsc_profiler *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->host = ours;
    rsci_clock_init(&made->clock, ours.now_ns, ours.context);
    enum rsc_level highest = RSC_LEVEL_OFF;
    for (enum rsci_domain_id domain = 0; domain < RSCI_DOMAINS; domain++) {
        rsci_domain_init(&made->domains[domain], rsci_options_level(options, ours.node, domain));
        highest = RSCI_MAX(highest, made->domains[domain].logged);
    }
    rsci_list_init(&made->recorders);
    rsci_list_init(&made->links);
    rsci_list_init(&made->changed_barriers);
    rsci_list_init(&made->windows);
    rsci_monitor_init(&made->monitor);
    rsci_clock_sync_init(made);
    rsci_kinds_init(&made->kinds);
    rsci_episodes_init(&made->episodes);

    /* The rings get two thirds of the buffer, and the log's queue the rest. */
    uint64_t queue_bytes = options->buffer_bytes / 3;
    uint64_t ring_bytes = highest == RSC_LEVEL_TRACE ? options->buffer_bytes - queue_bytes : 0;
    rsci_detail_init(&made->detail, ring_bytes, ours.recorders);
    rsc_status status =
        highest == RSC_LEVEL_OFF ? RSC_OK : rsci_journal_open(made, options, queue_bytes);
    if (status == RSC_OK)
        *profiler = made;
    else
        release(made);
    return status;
}

rsc_status rsc_profiler_start(rsc_profiler *profiler)
{
    RSCI_REQUIRE(profiler != NULL);
    RSCI_TRY(rsci_monitor_start(profiler));
    rsci_clock_sync_start(profiler);
    return RSC_OK;
}

static void settle(rsc_profiler *profiler, struct rsci_mail *mail)
{
    (void)mail;
    profiler->settled = true;
    rsci_windows_settle(profiler);
    rsci_barrier_queries_settle(profiler);
    rsci_questions_settle(profiler);
}

void rsc_profiler_settle(rsc_profiler *profiler)
{
    rsc_profiler_refuse(profiler);
    atomic_store_explicit(&profiler->ledger.refusing_attached, true, memory_order_relaxed);
    rsci_monitor_post(profiler, &profiler->ledger.settlement, settle);
}

void rsc_profiler_destroy(rsc_profiler *profiler)
{
    if (!profiler)
        return;
    rsc_profiler_settle(profiler);
    rsci_monitor_stop(profiler);
    if (profiler->journal)
        rsci_journal_close(profiler);
    release(profiler);
}

int64_t rsc_job_time_ns(const rsc_profiler *profiler)
{
    return profiler ? rsci_job_time(profiler, rsci_now(profiler)) : 0;
}
