#include "runtime/operation/copy.h"

#include <string.h>

#include "runtime/messages.h"
#include "runtime/operation/transfer.h"
#include "runtime/state.h"

enum {
    MOST_PIECES_IN_FLIGHT = 8
};

rsc_status rsc_rt_copy(rsc_rt *rt, struct rsc_rt_place target, struct rsc_rt_place source,
                       uint64_t bytes, const struct rsc_rt_launch *launch, rsc_event *finish)
{
    RSCI_REQUIRE_STARTED(rt);
    RSCI_TRY(rsci_instance_check(rt, target.instance));
    RSCI_TRY(rsci_instance_check(rt, source.instance));
    uint64_t distance =
        RSCI_MAX(target.offset, source.offset) - RSCI_MIN(target.offset, source.offset);
    if (target.instance == source.instance && distance < bytes)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a copy's source and target overlap");
    struct rsci_op_request request = {.type = RSCI_OP_COPY, .memory = {target, source, bytes}};
    return rsci_op_launch(rt, rsci_instance_node(source.instance), &request, RSC_NO_BYTES, launch,
                          finish);
}

/* Also moves on past it. */
static struct rsc_bytes next_piece(struct rsci_op *op)
{
    struct rsci_transfer *transfer = &op->transfer;
    struct rsc_bytes piece = {
        transfer->source->data + op->request.memory.source.offset + transfer->done_bytes,
        RSCI_MIN(op->request.memory.bytes - transfer->done_bytes, RSCI_PIECE_BYTES),
    };
    transfer->done_bytes += piece.size;
    return piece;
}

static unsigned copy_locally(struct rsci_op *op, const struct rsci_slice *slice)
{
    struct rsci_transfer *transfer = &op->transfer;
    rsc_probe_step(slice->recorder, op->rt->operations.local_copy);
    do {
        char *target =
            transfer->target->data + op->request.memory.target.offset + transfer->done_bytes;
        struct rsc_bytes piece = next_piece(op);
        memcpy(target, piece.data, piece.size);
        if (transfer->done_bytes == op->request.memory.bytes)
            return rsci_transfer_finish(op, slice, RSC_OK);
    } while (!rsci_slice_expired(slice));
    return rsci_transfer_pause(op, RSCI_WORK_MOVED | RSCI_WORK_AGAIN);
}

static void send_piece(struct rsci_op *op)
{
    const struct rsci_op_request *request = &op->request;
    struct rsci_round_trip trip = {.began = op->profile ? rsci_monotonic_ns() : 0,
                                   .neglected_ns = rsci_network_neglected_ns(op->rt->network)};
    struct rsci_copy_piece piece = {trip, request->finish, request->memory.target,
                                    request->memory.bytes, op->transfer.done_bytes};
    atomic_fetch_add_explicit(&op->transfer.pieces_in_flight, 1, memory_order_relaxed);
    rsci_tell(op->rt, (struct rsci_send){.node = rsci_instance_node(piece.target.instance),
                                         .kind = RSCI_MESSAGE_COPY_DATA,
                                         .args = &piece,
                                         .payload = next_piece(op),
                                         .borrow = true,
                                         .timed = op->profile != NULL});
    /* Even an empty copy sends one piece, to have its target checked. */
    op->transfer.all_sent = op->transfer.done_bytes == request->memory.bytes;
    if (op->transfer.all_sent)
        rsc_probe_op_end(op->profile);
}

/* Each receipt activates it again. */
static unsigned copy_remotely(struct rsci_op *op, const struct rsci_slice *slice)
{
    struct rsci_transfer *transfer = &op->transfer;
    rsc_probe_step(slice->recorder, op->rt->operations.remote_copy);
    for (;;) {
        uint32_t in_flight =
            atomic_load_explicit(&transfer->pieces_in_flight, memory_order_acquire);
        rsc_status failure = atomic_load_explicit(&transfer->failure, memory_order_relaxed);
        bool more_to_send = !transfer->all_sent && failure == RSC_OK;
        if (!more_to_send && in_flight == 0)
            return rsci_transfer_finish(op, slice, failure);
        if (!more_to_send || in_flight == MOST_PIECES_IN_FLIGHT)
            return rsci_transfer_pause(op, RSCI_WORK_MOVED);
        send_piece(op);
    }
}

static unsigned copy(struct rsci_work *work, const struct rsci_slice *slice)
{
    struct rsci_op *op = rsci_transfer_op(work);
    if (!rsci_transfer_proceed(op, slice))
        return RSCI_TRANSFER_OVER;
    return op->transfer.target ? copy_locally(op, slice) : copy_remotely(op, slice);
}

void rsci_copy_dispatch(struct rsci_op *op)
{
    rsci_transfer_dispatch(op, op->rt->operations.copying, copy);
}

void rsci_copy_on_data(void *context, const struct rsci_message *message)
{
    rsc_rt *rt = context;
    const struct rsci_copy_piece *piece = message->args;
    struct rsci_instance *target = NULL;
    bool timed = piece->trip.began != 0;
    int64_t began = timed ? rsci_monotonic_ns() : 0;
    struct rsci_copy_receipt receipt = {
        piece->trip, piece->finish,
        rsci_instance_hold(rt, piece->target, piece->whole_bytes, &target)};
    if (target)
        memcpy(target->data + piece->target.offset + piece->position, message->payload.data,
               message->payload.size);
    rsci_instance_drop(rt, target);
    if (timed)
        receipt.trip.writing_ns = rsci_monotonic_ns() - began;
    rsci_tell(rt, (struct rsci_send){.node = message->source,
                                     .kind = RSCI_MESSAGE_COPY_WRITTEN,
                                     .args = &receipt,
                                     .timed = timed});
}

/* Pieces overlap, so their times cannot be added up. Instead, the time for which the copy has stood
 * idle is shared out as that of the piece which ends it was. */
static void share_out_idle_time(struct rsci_op *op, const struct rsci_round_trip *trip)
{
    struct rsci_transfer *transfer = &op->transfer;
    uint64_t idle_since = atomic_exchange_explicit(&transfer->idle_since, 0, memory_order_relaxed);
    int64_t now = rsci_monotonic_ns();
    if (idle_since == 0 || now <= trip->began)
        return;
    int64_t trip_ns = now - trip->began;
    double share = (double)rsci_excess((uint64_t)now, idle_since) / (double)trip_ns;
    /* A piece may also need a worker here in order to leave. The two waits can overlap. */
    int64_t neglected_ns =
        (int64_t)(rsci_network_neglected_ns(op->rt->network) - trip->neglected_ns);
    int64_t queued_ns = RSCI_MAX(trip->queued_ns, neglected_ns);
    int64_t wire_ns = RSCI_MAX(trip_ns - queued_ns - trip->writing_ns, 0);
    rsci_counter_add_shared(&transfer->wire_ns, (uint64_t)(share * (double)wire_ns));
    rsci_counter_add_shared(&transfer->worker_ns, (uint64_t)(share * (double)trip->writing_ns));
}

void rsci_copy_on_written(void *context, const struct rsci_message *message)
{
    const struct rsci_copy_receipt *receipt = message->args;
    struct rsci_op *op = rsci_op_find(context, receipt->finish);
    if (!op)
        return;
    if (receipt->trip.began != 0)
        share_out_idle_time(op, &receipt->trip);
    if (receipt->status != RSC_OK)
        atomic_store_explicit(&op->transfer.failure, (rsc_status)receipt->status,
                              memory_order_relaxed);
    atomic_fetch_sub_explicit(&op->transfer.pieces_in_flight, 1, memory_order_release);
    rsci_work_activate(op->rt->pool, &op->transfer.work);
    rsci_op_drop(op);
}
