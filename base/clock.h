/* Clocks. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/counter.h"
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

/* Ticks are shifted up before they are scaled, so that nanoseconds are just the high half of one
 * product. The shift allows for the slowest counters: 500 MHz on x86-64, and 16 MHz elsewhere. */
#if defined(__x86_64__)
#define RSCI_TICK_SHIFT 2
#else
#define RSCI_TICK_SHIFT 7
#endif

/* The cheapest clock that agrees between cores: the processor's counter if the kernel trusts it,
 * and otherwise CLOCK_MONOTONIC or the caller's function. */
struct rsci_clock {
    int64_t ns_per_tick; /* times 2^(64 - RSCI_TICK_SHIFT); 0 if `read` is the clock */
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

static inline bool rsci_clock_has_ticks(const struct rsci_clock *clock)
{
    return clock->ns_per_tick != 0;
}

/* `ticks` may be negative, in two's complement. */
static inline int64_t rsci_ticks_to_ns(uint64_t ticks, int64_t ns_per_tick)
{
    return (int64_t)(((__int128)(int64_t)(ticks << RSCI_TICK_SHIFT) * ns_per_tick) >> 64);
}

static inline int64_t rsci_clock_from_ticks(const struct rsci_clock *clock)
{
    return rsci_ticks_to_ns(rsci_clock_ticks() - clock->zero, clock->ns_per_tick);
}

/* Nanoseconds since about rsci_clock_init(). Never 0, which callers may use for "no time". */
static inline uint64_t rsci_clock_now(const struct rsci_clock *clock)
{
    int64_t ns = RSCI_UNLIKELY(!rsci_clock_has_ticks(clock))
                     ? clock->read(clock->context) - (int64_t)clock->zero
                     : rsci_clock_from_ticks(clock);
    return RSCI_UNLIKELY(ns < 1) ? 1 : (uint64_t)ns;
}

/* The clock and the wall clock at one moment. */
struct rsci_wall_reading {
    int64_t local;
    int64_t unix_ns;
};

struct rsci_wall_reading rsci_clock_read_wall(const struct rsci_clock *clock);

/* What a clock counts, and from when, in a form that another process can use. */
struct rsci_clock_source {
    char boot_id[40]; /* empty if nothing is known */
    int64_t ns_per_tick;
    uint64_t zero; /* as read outside any time namespace */
};

struct rsci_clock_source rsci_clock_source(const struct rsci_clock *clock);
/* False unless both count the same thing. Then `other` reads own + offset_ns + own * drift. */
bool rsci_clock_sources_relate(const struct rsci_clock_source *own,
                               const struct rsci_clock_source *other, int64_t *offset_ns,
                               double *drift);

/* Somebody else's clock, kept from going back: it stands still until the next check, and goes on
 * from there. Only checks write, so that readers share no dirty cache line; a step back to a time
 * after the last check therefore gets through. */
struct rsci_steady_clock {
    int64_t (*read)(void *context);
    void *context;
    rsci_counter checked_ns;
    rsci_counter added_ns;
};

/* Any thread. Takes a struct rsci_steady_clock. */
int64_t rsci_steady_clock_read(void *steady);
/* One thread. False if the clock had gone back. */
bool rsci_steady_clock_check(struct rsci_steady_clock *steady);

#endif
