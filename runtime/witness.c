#include "runtime/witness.h"

#include <string.h>

#include "runtime/processor/processor.h"
#include "runtime/state.h"

void rsci_witness_init(struct rsci_witness *witness)
{
    pthread_mutex_init(&witness->lock, NULL);
}

void rsci_witness_fini(struct rsci_witness *witness)
{
    rsci_program_time_fini(&witness->program_time);
    pthread_mutex_destroy(&witness->lock);
}

void rsci_witness_set_open(struct rsci_witness *witness, bool is_open)
{
    pthread_mutex_lock(&witness->lock);
    witness->is_open = is_open;
    pthread_mutex_unlock(&witness->lock);
}

void rsci_witness_begin_meeting(struct rsci_witness *witness, enum rsc_entry_type meeting)
{
    rsci_staff_join();
    atomic_store_explicit(&witness->meeting, meeting, memory_order_relaxed);
}

void rsci_witness_end_meeting(struct rsci_witness *witness)
{
    atomic_store_explicit(&witness->meeting, 0, memory_order_relaxed);
    rsci_staff_leave();
}

static struct rsc_progress count(const rsc_rt *rt)
{
    struct rsc_progress sum = {.generations = (int64_t)rsci_counter_get(&rt->barriers.triggered),
                               .deferrals = (int64_t)rsci_counter_get(&rt->operations.deferrals)};
    for (uint32_t i = 0; i < rsci_processor_count(rt); i++) {
        sum.operations += (int64_t)rsci_counter_get(&rt->processors[i].completed);
        rsci_turnover_tell(&rt->processors[i].waits, &sum.wake_ups, &sum.blocked);
    }
    rsci_turnover_tell(&rt->thread_waits, &sum.wake_ups, &sum.blocked);
    rsci_turnover_tell(&rt->operations.transfers, &sum.operations, &sum.transfers);
    rsci_pool_tell_progress(rt->pool, &sum);
    rsci_network_tell_progress(rt->network, &sum);
    return sum;
}

void rsci_witness_tell_progress(void *context, struct rsc_progress *progress)
{
    rsc_rt *rt = context;
    struct rsci_witness *witness = &rt->witness;
    if (pthread_mutex_trylock(&witness->lock) == 0) {
        if (witness->is_open)
            witness->told = count(rt);
        pthread_mutex_unlock(&witness->lock);
    }
    witness->told.size = progress->size;
    witness->told.program_cpu_ns = rsci_program_time_read(&witness->program_time);
    memcpy(progress, &witness->told, RSCI_MIN(progress->size, sizeof witness->told));
}

void rsci_witness_take_census(void *context, rsc_census *census)
{
    rsc_rt *rt = context;
    struct rsci_census_taker taker = rsci_census_begin(census);
    uint32_t meeting = atomic_load_explicit(&rt->witness.meeting, memory_order_relaxed);
    if (meeting)
        rsc_census_add(census, &RSC_ENTRY(.type = meeting));
    if (!rsci_census_lock(&taker, &rt->witness.lock, "runtime"))
        return;
    if (rt->witness.is_open) {
        rsci_barriers_take_census(rt, &taker);
        rsci_network_take_census(rt->network, &taker);
        rsci_operations_take_census(rt, &taker);
        rsci_events_take_census(rt, &taker);
    }
    pthread_mutex_unlock(&rt->witness.lock);
}
