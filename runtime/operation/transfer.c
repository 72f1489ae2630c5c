#include "runtime/operation/transfer.h"

#include "runtime/state.h"

void rsci_transfer_dispatch(struct rsci_op *op, rsc_kind kind,
                            unsigned (*run)(struct rsci_work *work, const struct rsci_slice *slice))
{
    op->transfer = (struct rsci_transfer){.work = {.run = run,
                                                   .kind = kind,
                                                   .numa_domain = RSCI_ANY_NUMA,
                                                   .stage = RSC_STAGE_COPY,
                                                   .stage_kind = op->kind,
                                                   .subject = op->request.finish}};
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
    bool has_started = op->transfer.source || op->transfer.target;
    if (!has_started && !rsci_op_start(op, 0))
        return false;
    if (op->profile) {
        op->transfer.run_began = rsci_monotonic_ns();
        rsci_counter_set(&op->transfer.idle_since, 0);
    }
    if (has_started)
        return true;
    rsc_status status = hold_if_here(op, op->request.memory.source, &op->transfer.source);
    if (status == RSC_OK)
        status = hold_if_here(op, op->request.memory.target, &op->transfer.target);
    if (status != RSC_OK)
        rsci_transfer_finish(op, slice, status);
    return status == RSC_OK;
}

unsigned rsci_transfer_pause(struct rsci_op *op, unsigned result)
{
    if (!op->profile)
        return result;
    int64_t now = rsci_monotonic_ns();
    rsci_counter_add_shared(&op->transfer.worker_ns, (uint64_t)(now - op->transfer.run_began));
    if (!(result & RSCI_WORK_AGAIN))
        rsci_counter_set(&op->transfer.idle_since, (uint64_t)now);
    return result;
}

unsigned rsci_transfer_finish(struct rsci_op *op, const struct rsci_slice *slice, rsc_status status)
{
    rsci_transfer_pause(op, RSCI_TRANSFER_OVER);
    rsc_probe_op_spent(op->profile, rsci_counter_get(&op->transfer.wire_ns),
                       rsci_counter_get(&op->transfer.worker_ns));
    rsci_instance_drop(op->rt, op->transfer.source);
    rsci_instance_drop(op->rt, op->transfer.target);
    rsci_cause_finish(op->rt->profiler, !op->request.follows_response);
    rsci_op_finish(op, slice->recorder, (int32_t)status);
    return RSCI_TRANSFER_OVER;
}
