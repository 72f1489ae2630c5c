/* Clocks. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "base/macros.h"

int64_t rsci_system_time_ns(clockid_t id);

static inline int64_t rsci_monotonic_ns(void)
{
    return rsci_system_time_ns(CLOCK_MONOTONIC);
}

static inline struct timespec rsci_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / RSCI_SECOND, .tv_nsec = ns % RSCI_SECOND};
}

/* The cheapest clock that agrees between cores: the processor's counter if the kernel trusts it,
 * and otherwise CLOCK_MONOTONIC or the caller's function. */
struct rsci_clock {
    uint64_t ns_per_tick; /* times 2^32; 0 if `read` is the clock */
    uint64_t zero;
    int64_t (*read)(void *context);
    void *context;
};

/* `read` may be NULL. Measuring the counter's rate takes 5 ms. */
void rsci_clock_init(struct rsci_clock *clock, int64_t (*read)(void *context), void *context);

static inline uint64_t rsci_clock_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)rsci_monotonic_ns();
#endif
}

/* Nanoseconds since about rsci_clock_init(). Never 0, which callers may use for "no time". */
static inline uint64_t rsci_clock_now(const struct rsci_clock *clock)
{
    int64_t ns;
    if (RSCI_UNLIKELY(clock->ns_per_tick == 0)) {
        ns = clock->read(clock->context) - (int64_t)clock->zero;
    } else {
        int64_t ticks = (int64_t)(rsci_clock_ticks() - clock->zero);
        ns = (int64_t)(((__int128)ticks * (int64_t)clock->ns_per_tick) >> 32);
    }
    return RSCI_UNLIKELY(ns < 1) ? 1 : (uint64_t)ns;
}

#endif
