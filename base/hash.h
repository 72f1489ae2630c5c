/* Hashes that need not be secure. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define RSCI_HASH_SEED 0x811c9dc5U

/* FNV-1a, for checking small things. */
static inline uint32_t rsci_hash(uint32_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x01000193U;
    return hash;
}

/* SplitMix64's finaliser: each bit of the number changes about half of the result's. */
static inline uint64_t rsci_hash_number(uint64_t number)
{
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9U;
    number = (number ^ number >> 27) * 0x94d049bb133111ebU;
    return number ^ number >> 31;
}

#endif
