/* What copies and fills have in common. Each is a work item of its own, so that they take turns and
 * spread over the workers. */
#ifndef RUNTIME_OPERATION_TRANSFER_H
#define RUNTIME_OPERATION_TRANSFER_H

#include "runtime/operation/operation.h"

/* Small enough to keep to a time slice, and large enough for a rendezvous to pay. */
#define RSCI_PIECE_BYTES (256 * RSCI_KIB)

#define RSCI_TRANSFER_OVER (RSCI_WORK_MOVED | RSCI_WORK_RETIRED)

static inline struct rsci_op *rsci_transfer_op(struct rsci_work *work)
{
    return RSCI_CONTAINER(work, struct rsci_op, transfer.work);
}

void rsci_transfer_dispatch(struct rsci_op *op, rsc_kind kind,
                            unsigned (*run)(struct rsci_work *work,
                                            const struct rsci_slice *slice));

/* Call at the top of each run. The first time, it starts the operation and holds those of its
 * instances that are on this node. False if the operation is over instead, and gone. */
bool rsci_transfer_proceed(struct rsci_op *op, const struct rsci_slice *slice);
/* Ends a run after which the transfer goes on. Returns `result`. */
unsigned rsci_transfer_pause(struct rsci_op *op, unsigned result);
/* Returns RSCI_TRANSFER_OVER. */
unsigned rsci_transfer_finish(struct rsci_op *op, const struct rsci_slice *slice,
                              rsc_status status);

#endif
