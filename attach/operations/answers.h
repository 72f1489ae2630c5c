/* Tells the profiler what Realm has answered about an operation. */
#ifndef ATTACH_OPERATIONS_ANSWERS_H
#define ATTACH_OPERATIONS_ANSWERS_H

#include <rscope/host.h>

#include "attach/operations/response.h"

/* Its payload is a struct rsci_launch. */
void rsci_take_answer(const struct rsci_response *response);
/* The same, once any ticket has been dealt with. `finish` is none if the response has it. */
void rsci_read_answer(const struct rsci_response *response, rsc_event finish);

#endif
