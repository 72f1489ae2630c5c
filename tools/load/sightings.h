/* Brings together what the nodes saw of each generation of a barrier. */
#ifndef TOOLS_LOAD_SIGHTINGS_H
#define TOOLS_LOAD_SIGHTINGS_H

#include "tools/load/run.h"

/* For a surveyed run. Adds the barrier records that nodes which can talk would have written. */
void rsci_sightings_join(struct rsci_run *run);

#endif
