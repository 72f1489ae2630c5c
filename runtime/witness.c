#include "runtime/witness.h"

#include "runtime/processor/processor.h"
#include "runtime/state.h"

void rsci_witness_init(struct rsci_witness *witness)
{
    pthread_mutex_init(&witness->lock, NULL);
    pthread_getcpuclockid(pthread_self(), &witness->program_clock);
}

void rsci_witness_fini(struct rsci_witness *witness)
{
    pthread_mutex_destroy(&witness->lock);
}

void rsci_witness_set_open(struct rsci_witness *witness, bool is_open)
{
    pthread_mutex_lock(&witness->lock);
    witness->is_open = is_open;
    pthread_mutex_unlock(&witness->lock);
}

static struct rsc_progress count(const rsc_rt *rt)
{
    struct rsc_progress sum = {.generations = (int64_t)rsci_counter_get(&rt->barriers.triggered)};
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

static bool is_in_shutdown(const struct rsci_witness *witness)
{
    return atomic_load_explicit(&witness->in_shutdown, memory_order_relaxed);
}

void rsci_witness_tell_progress(void *context, struct rsc_progress *progress)
{
    rsc_rt *rt = context;
    struct rsci_witness *witness = &rt->witness;
    int64_t cpu_ns = witness->told.program_cpu_ns;
    struct timespec used;
    /* In the shutdown the thread's time is the runtime's. The clock fails once the thread ends. */
    if (!is_in_shutdown(witness) && clock_gettime(witness->program_clock, &used) == 0)
        cpu_ns = used.tv_sec * RSCI_SECOND + used.tv_nsec;
    if (pthread_mutex_trylock(&witness->lock) == 0) {
        if (witness->is_open)
            witness->told = count(rt);
        pthread_mutex_unlock(&witness->lock);
    }
    witness->told.size = progress->size;
    witness->told.program_cpu_ns = cpu_ns;
    *progress = witness->told;
}

void rsci_witness_take_census(void *context, rsc_census *census)
{
    rsc_rt *rt = context;
    struct rsci_census_taker taker = rsci_census_begin(census);
    if (is_in_shutdown(&rt->witness))
        rsc_census_add(census, &RSC_ENTRY(.type = RSC_ENTRY_SHUTDOWN));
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
