/* Applies the lifts to one record. See Note [Lifts]. */
#ifndef TOOLS_LOAD_LIFTED_RECORD_H
#define TOOLS_LOAD_LIFTED_RECORD_H

#include "tools/load/run.h"

/* Takes a corrected record. Moves its times and its length, and leaves none before its cause. */
void rsci_record_lift(const struct rsci_run *run, const struct rsci_node_log *log,
                      struct rsci_record *record);

#endif
