/* How a field's values are laid out in a column: what the encoder and the decoder agree on. */
#ifndef PROFILING_LOG_COLUMNS_H
#define PROFILING_LOG_COLUMNS_H

#include <stdbool.h>

#include "profiling/log/records.h"

/* These are stored as the difference from the row before, since neighbours are close. */
static inline bool rsci_column_is_delta(enum rsci_field_type type)
{
    return type == RSCI_FIELD_TIME || type == RSCI_FIELD_JOB_TIME || type == RSCI_FIELD_OPTIONAL ||
           type == RSCI_FIELD_HANDLE;
}

/* Maps small differences of either sign to small numbers. */
static inline uint64_t rsci_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t rsci_unzigzag(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

#endif
