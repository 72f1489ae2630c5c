/* Seeded numbers for property tests, the same on every machine. */
#ifndef TEST_SIM_RANDOM_H
#define TEST_SIM_RANDOM_H

#include <stdint.h>

/* SplitMix64, for which any seed will do. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

static inline uint64_t random_below(uint64_t *state, uint64_t end)
{
    return random_next(state) % end;
}

/* Every number of bits is about as likely as any other. */
static inline uint64_t random_any_width(uint64_t *state)
{
    uint64_t shift = random_below(state, 64);
    return random_next(state) >> shift;
}

#endif
