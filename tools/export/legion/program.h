/* The legion_prof on the PATH. No shell takes part in running it. */
#ifndef TOOLS_EXPORT_LEGION_PROGRAM_H
#define TOOLS_EXPORT_LEGION_PROGRAM_H

#include <rscope/common.h>

#include "tools/view/words.h"

#define RSCI_LEGION_PROGRAM "legion_prof"

/* Such as 0.2506.0. Empty if there is no such program, or it does not answer as one. */
struct rsci_words rsci_legion_program_version(void);

/* Runs it to its end. `words` begin with its name and end with NULL. Says why if it fails. */
RSC_CHECKED rsc_status rsci_legion_program_run(char *const *words);

#endif
