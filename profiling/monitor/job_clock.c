#include "profiling/monitor/job_clock.h"

#include <string.h>

enum {
    WORDS = sizeof(struct rsci_job_clock_setting) / sizeof(uint64_t)
};

void rsci_job_clock_set(struct rsci_job_clock *clock, struct rsci_job_clock_setting setting)
{
    uint64_t turn = rsci_counter_get(&clock->turns) + 1;
    uint64_t words[WORDS];
    memcpy(words, &setting, sizeof words);
    /* Release: a reader that is still at this copy and sees a new word also sees the last turn. */
    for (size_t i = 0; i < WORDS; i++)
        atomic_store_explicit(&clock->copies[turn % 2][i], words[i], memory_order_release);
    /* Publishes the copy to the first load in read_start(). */
    atomic_store_explicit(&clock->turns, turn, memory_order_release);
}

/* The first `bytes` of the setting. */
static inline void read_start(const struct rsci_job_clock *clock, void *start, size_t bytes)
{
    uint64_t turn;
    do {
        turn = atomic_load_explicit(&clock->turns, memory_order_acquire);
        for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
            uint64_t word = atomic_load_explicit(&clock->copies[turn % 2][i], memory_order_acquire);
            memcpy((char *)start + i * sizeof word, &word, sizeof word);
        }
    } while (RSCI_UNLIKELY(turn != rsci_counter_get(&clock->turns)));
}

struct rsci_correction rsci_job_clock_correction(const struct rsci_job_clock *clock)
{
    struct rsci_correction correction;
    read_start(clock, &correction, sizeof correction);
    return correction;
}

struct rsc_time rsci_job_clock_error(const struct rsci_job_clock *clock, int64_t local)
{
    struct rsci_job_clock_setting setting;
    read_start(clock, &setting, sizeof setting);
    if (setting.bounds.offset.at == 0)
        return setting.fixed_error;
    struct rsci_offset_bounds truth = rsci_clock_bounds_at(setting.bounds, local).offset;
    int64_t offset_ns = rsci_corrected(setting.correction, local) - local;
    return (struct rsc_time){.ns = RSCI_MAX(offset_ns - truth.low, truth.high - offset_ns),
                             .present = true};
}
