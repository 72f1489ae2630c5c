#include "profiling/record/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"
#include "profiling/profiler.h"

static void introduce(rsc_profiler *profiler, struct rsci_mail *mail)
{
    rsci_list_append(&profiler->memories,
                     &RSCI_CONTAINER(mail, rsc_memory_probe, introduction)->in_profiler);
}

rsc_status rsc_memory_probe_create(rsc_profiler *profiler, rsc_memory memory, const char *name,
                                   uint64_t capacity_bytes, rsc_memory_probe **probe)
{
    RSCI_REQUIRE(profiler != NULL && probe != NULL);
    RSCI_TRY(rsci_name_check("memory", name));
    rsc_memory_probe *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->memory = memory;
    memcpy(made->name, name, strlen(name) + 1);
    made->capacity_bytes = capacity_bytes;
    rsci_monitor_post(profiler, &made->introduction, introduce);
    *probe = made;
    return RSC_OK;
}

void rsc_probe_memory_use(rsc_memory_probe *probe, uint64_t bytes, uint64_t instances)
{
    rsci_peak_raise(&probe->peak_used_bytes, bytes);
    rsci_counter_set(&probe->used_bytes, bytes);
    rsci_counter_set(&probe->instances, instances);
    atomic_store_explicit(&probe->changes, rsci_counter_get(&probe->changes) + 1,
                          memory_order_release);
}
