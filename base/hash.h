/* FNV-1a, for checking small things. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define RSCI_HASH_SEED 0x811c9dc5U

static inline uint32_t rsci_hash(uint32_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x01000193U;
    return hash;
}

#endif
