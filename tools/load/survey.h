/* The first pass over a run: finds its chunks, keeps the sound ones, and gathers the records that
 * give the others their meaning. */
#ifndef TOOLS_LOAD_SURVEY_H
#define TOOLS_LOAD_SURVEY_H

#include "tools/load/run.h"

/* Fills in a run that has only its catalog. */
void rsci_survey(struct rsci_run *run);

#endif
