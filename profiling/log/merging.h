/* The two halves of rsci_recap_condense(). */
#ifndef PROFILING_LOG_MERGING_H
#define PROFILING_LOG_MERGING_H

#include "profiling/log/recap.h"

void rsci_merge_barriers(struct rsci_recap *recap, size_t most_records);
void rsci_merge_episodes(struct rsci_recap *recap, size_t most_records);

#endif
