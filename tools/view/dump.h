/* Every record of one run or several, one a line, in order of time. */
#ifndef TOOLS_VIEW_DUMP_H
#define TOOLS_VIEW_DUMP_H

#include "tools/load/run.h"

/* Stops early if standard output fails. */
void rsci_print_dump(struct rsci_run *runs, size_t count, bool as_json);

#endif
