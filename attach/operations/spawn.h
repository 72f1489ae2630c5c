/* Realm's two ways to launch a task. */
#ifndef ATTACH_OPERATIONS_SPAWN_H
#define ATTACH_OPERATIONS_SPAWN_H

#include <rscope/host.h>

#include "attach/operations/request.h"

/* Launches a no-op task that only answers the question, on a processor of this rank. Its timeline's
 * ready_ns is when the precondition fired here. It is not counted as one of the program's. */
void rsci_spawn_probe(rsc_processor processor, rsc_event precondition,
                      const struct rsci_question *question);

#endif
