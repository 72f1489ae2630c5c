/* Which items are kept at RSC_LEVEL_SAMPLED: every long one, and a random share of the rest. */
#ifndef PROFILING_RECORD_SAMPLING_H
#define PROFILING_RECORD_SAMPLING_H

#include <rscope/profiling.h>

#include "profiling/log/records.h"

/* The state of one thread's draws. Any value will do to start from. */
typedef uint64_t rsci_dice;

/* Takes the record of an item, and gives the weight at which a reader at this level gets it: 0 if
 * not at all. One that has been drawn already is not drawn again. */
uint64_t rsci_sampling_weigh(const rsc_profiler *profiler, rsci_dice *dice, enum rsc_level level,
                             enum rsci_record_type type, const void *record);

/* The first two fields of every item's record. */
enum {
    RSCI_TIME_CELL,
    RSCI_WEIGHT_CELL
};

#endif
