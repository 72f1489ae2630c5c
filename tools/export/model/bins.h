/* Each thread's time between two records of its totals, and whether its items are all there too. */
#ifndef TOOLS_EXPORT_MODEL_BINS_H
#define TOOLS_EXPORT_MODEL_BINS_H

#include "tools/export/model/sweep.h"

/* A run, level, gap or thread's time, as it is in the log. */
void rsci_bins_read(struct rsci_reading *reading, const struct rsci_record *local);
/* Chunks are missing between those local times. */
void rsci_bins_note_damage(struct rsci_reading *reading, int64_t from, int64_t to);
void rsci_bins_sweep(struct rsci_reading *reading, const struct rsci_row *row);

#endif
