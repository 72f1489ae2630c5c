/* Tells the profiler what Realm has answered about an operation. */
#ifndef ATTACH_OPERATIONS_ANSWERS_H
#define ATTACH_OPERATIONS_ANSWERS_H

#include "attach/operations/response.h"

/* Its payload is a struct rsci_launch. */
void rsci_take_answer(const struct rsci_response *response);

#endif
