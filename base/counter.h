/* A number that one thread at a time writes and any thread may read. With a single writer it needs
 * no locked instruction, and relaxed order suffices because it publishes nothing but itself. */
#ifndef BASE_COUNTER_H
#define BASE_COUNTER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

typedef _Atomic uint64_t rsci_counter;

static inline uint64_t rsci_counter_get(const rsci_counter *counter)
{
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static inline void rsci_counter_set(rsci_counter *counter, uint64_t value)
{
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

static inline void rsci_counter_add(rsci_counter *counter, uint64_t amount)
{
    rsci_counter_set(counter, rsci_counter_get(counter) + amount);
}

static inline void rsci_counter_raise(rsci_counter *counter, uint64_t value)
{
    if (RSCI_UNLIKELY(value > rsci_counter_get(counter)))
        rsci_counter_set(counter, value);
}

/* For the few counters that several threads write. Returns the value before. */
static inline uint64_t rsci_counter_add_shared(rsci_counter *counter, uint64_t amount)
{
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

/* The most that something has been: ever, and since the reader last cut its windows. A value that
 * races with a cut counts on one side of it or the other. */
struct rsci_peak {
    rsci_counter recent;
    rsci_counter ever;
};

static inline void rsci_peak_raise(struct rsci_peak *peak, uint64_t value)
{
    if (RSCI_UNLIKELY(value > rsci_counter_get(&peak->recent))) {
        rsci_counter_set(&peak->recent, value);
        rsci_counter_raise(&peak->ever, value);
    }
}

/* With `cut`, gives the recent peak and starts the next one from zero; else the peak ever. */
static inline uint64_t rsci_peak_read(struct rsci_peak *peak, bool cut)
{
    return cut ? atomic_exchange_explicit(&peak->recent, 0, memory_order_relaxed)
               : rsci_counter_get(&peak->ever);
}

/* The same for a level, such as a queue's length. The next peak starts from where it stands. */
static inline uint64_t rsci_peak_read_level(struct rsci_peak *peak, const rsci_counter *level,
                                            bool cut)
{
    if (!cut)
        return rsci_counter_get(&peak->ever);
    uint64_t standing = rsci_counter_get(level);
    uint64_t recent = atomic_exchange_explicit(&peak->recent, standing, memory_order_relaxed);
    return RSCI_MAX(recent, standing);
}

/* How far `later` is past `earlier`, or 0 if a race or a clock put it before. */
static inline uint64_t rsci_excess(uint64_t later, uint64_t earlier)
{
    return later > earlier ? later - earlier : 0;
}

#endif
