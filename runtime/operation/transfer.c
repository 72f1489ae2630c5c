#include "runtime/operation/transfer.h"

#include "runtime/state.h"

void rsci_transfer_dispatch(struct rsci_op *op, rsc_kind kind,
                            unsigned (*run)(struct rsci_work *work, const struct rsci_slice *slice))
{
    op->transfer =
        (struct rsci_transfer){.work = {.run = run, .kind = kind, .numa_domain = RSCI_ANY_NUMA}};
    rsci_work_activate(op->rt->pool, &op->transfer.work);
}

static rsc_status hold_if_here(struct rsci_op *op, struct rsc_rt_place place,
                               struct rsci_instance **instance)
{
    if (!place.instance || rsci_instance_node(place.instance) != op->rt->node)
        return RSC_OK;
    return rsci_instance_hold(op->rt, place, op->request.memory.bytes, instance);
}

bool rsci_transfer_proceed(struct rsci_op *op, const struct rsci_slice *slice)
{
    if (op->transfer.source || op->transfer.target)
        return true;
    if (!rsci_op_start(op, 0))
        return false;
    rsc_status status = hold_if_here(op, op->request.memory.source, &op->transfer.source);
    if (status == RSC_OK)
        status = hold_if_here(op, op->request.memory.target, &op->transfer.target);
    if (status != RSC_OK)
        rsci_transfer_finish(op, slice, status);
    return status == RSC_OK;
}

unsigned rsci_transfer_finish(struct rsci_op *op, const struct rsci_slice *slice, rsc_status status)
{
    rsci_instance_drop(op->rt, op->transfer.source);
    rsci_instance_drop(op->rt, op->transfer.target);
    rsci_op_finish(op, slice->recorder, (int32_t)status);
    return RSCI_TRANSFER_OVER;
}
