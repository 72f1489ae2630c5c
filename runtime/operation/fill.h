/* Fills. They run on the node of their instance. */
#ifndef RUNTIME_OPERATION_FILL_H
#define RUNTIME_OPERATION_FILL_H

#include "runtime/operation/operation.h"

void rsci_fill_dispatch(struct rsci_op *op);

#endif
