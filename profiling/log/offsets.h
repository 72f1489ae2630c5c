/* The two keys of -prof:meta that place a run among those of other programs. */
#ifndef PROFILING_LOG_OFFSETS_H
#define PROFILING_LOG_OFFSETS_H

#include <rscope/common.h>

/* The first is added to a run's job time, and the second to its wall clock. */
#define RSCI_TIME_OFFSET_KEY "time_offset_ns"
#define RSCI_WALL_OFFSET_KEY "wall_offset_ns"

#define RSCI_OFFSET_RULE "a whole number of nanoseconds below 2^62"

bool rsci_offset_parse(const char *text, int64_t *offset_ns);

/* Fails with RSC_ERR_FLAG, and says why, if the key is one of the two and the value will not do. */
rsc_status rsci_offset_check(const char *key, const char *value);

#endif
