/* Every record of a run, one a line, in order of job time. */
#ifndef TOOLS_VIEW_DUMP_H
#define TOOLS_VIEW_DUMP_H

#include "tools/load/run.h"

/* Stops early if standard output fails. */
void rsci_print_dump(struct rsci_run *run, bool as_json);

#endif
