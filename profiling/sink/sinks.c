#include "profiling/sink/sinks.h"

#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/sink/narrator.h"
#include "profiling/sink/nvtx.h"

static rsc_status open_nvtx(rsc_profiler *profiler)
{
    rsc_status status = rsci_ranges_create(profiler, rsci_nvtx, &profiler->sinks.ranges);
    if (status != RSC_ERR_UNSUPPORTED)
        return status;
    if (profiler->host.node == 0)
        rsci_warn("-prof:sink nvtx has no effect, since no tool such as nsys is attached");
    return RSC_OK;
}

rsc_status rsci_sinks_open(rsc_profiler *profiler)
{
    const struct rsci_sink_choice *choice = &profiler->options.sinks;
    if (choice->text)
        RSCI_TRY(rsci_narrator_create(profiler, choice->text_path, &profiler->sinks.narrator));
    return choice->nvtx ? open_nvtx(profiler) : RSC_OK;
}

void rsci_sinks_close(struct rsci_sinks *sinks)
{
    rsci_narrator_destroy(sinks->narrator);
    rsci_ranges_destroy(sinks->ranges);
}
