#include "profiling/live/live.h"

#include <stdlib.h>

#include "base/status.h"
#include "profiling/live/clerk.h"
#include "profiling/profiler.h"

void rsci_live_init(struct rsci_live *live)
{
    rsci_list_init(&live->canvasses);
    rsci_list_init(&live->relays);
}

void rsci_live_fini(struct rsci_live *live)
{
    rsci_courier_drop_relays(&live->relays);
    rsci_chunk_packer_fini(&live->packer);
    free(live->deadlines_missed);
}

void rsci_live_open(rsc_profiler *profiler)
{
    /* Without a log there is no directory by which to find the job. */
    if (profiler->host.wake || !profiler->options.sinks.log ||
        !rsci_any_level(profiler->options.levels, RSC_LEVEL_SUMMARY))
        return;
    profiler->live.socket_clerk = rsci_socket_clerk_start(profiler);
    if (profiler->host.node == 0 && (profiler->host.send || profiler->host.nodes == 1))
        profiler->live.board_clerk = rsci_board_clerk_start(profiler);
}

static void stop_canvassing(rsc_profiler *profiler, struct rsci_mail *mail)
{
    (void)mail;
    profiler->live.closed = true;
    rsci_canvasses_end(profiler);
}

void rsci_live_close(rsc_profiler *profiler)
{
    rsci_monitor_post(profiler, &profiler->live.closing, stop_canvassing);
    rsci_clerk_dismiss(profiler->live.socket_clerk);
    rsci_clerk_dismiss(profiler->live.board_clerk);
}

static void free_canvass(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    (void)profiler;
    free(canvass);
}

static void start_dump(rsc_profiler *profiler, struct rsci_mail *mail)
{
    (void)mail;
    struct rsci_canvass *canvass = malloc(sizeof *canvass);
    if (!canvass)
        return;
    *canvass = (struct rsci_canvass){.directive.errand = RSCI_ERRAND_DUMP, .done = free_canvass};
    rsci_canvass_post(profiler, canvass);
}

rsc_status rsc_dump(rsc_profiler *profiler)
{
    RSCI_REQUIRE(profiler != NULL);
    if (!profiler->options.given)
        return RSCI_FAIL(RSC_ERR_STATE, "a dump goes into the log, and needs -prof");
    rsci_monitor_post(profiler, &profiler->live.dump_request, start_dump);
    return RSC_OK;
}
