/* Making an operation's profile, and moving it between nodes. */
#include "profiling/request/operation.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "profiling/profiler.h"

enum {
    MOST_ORDERS = 16
};

static bool traces(const rsc_profiler *profiler)
{
    return profiler->domains[RSCI_DOMAIN_OPS].logged == RSC_LEVEL_TRACE;
}

static rsc_op_profile *allocate(rsc_profiler *profiler, size_t parcel_bytes)
{
    rsc_op_profile *profile = malloc(offsetof(rsc_op_profile, parcel) + parcel_bytes);
    if (profile)
        *profile = (rsc_op_profile){.profiler = profiler,
                                    .traced = traces(profiler),
                                    .parcel_bytes = parcel_bytes,
                                    .parcel.created = RSCI_ABSENT};
    return profile;
}

/* `room` is what is left of the parcel from the order's start. */
static bool is_sound(const struct rsci_order *order, size_t room)
{
    return room >= sizeof *order && order->payload_bytes <= room - sizeof *order &&
           order->wanted != 0 && !(order->wanted & ~rsci_measurements_of(RSC_SUBJECT_OPERATION));
}

/* Checks that the orders fill the parcel, and reserves room for the largest response. */
static rsc_status prepare(rsc_op_profile *profile)
{
    const char *end = (const char *)&profile->parcel + profile->parcel_bytes;
    const struct rsci_order *order = (const void *)(&profile->parcel + 1);
    if (profile->parcel.orders > MOST_ORDERS || profile->parcel_bytes % sizeof(uint64_t) != 0)
        return RSC_ERR_CORRUPT;
    for (uint64_t i = 0; i < profile->parcel.orders; i++, order = rsci_order_after(order)) {
        if (!is_sound(order, (size_t)(end - (const char *)order)))
            return RSC_ERR_CORRUPT;
        profile->wanted |= order->wanted;
        size_t room_bytes = rsci_response_room(order);
        profile->room_bytes = RSCI_MAX(profile->room_bytes, room_bytes);
    }
    if ((const char *)order != end)
        return RSC_ERR_CORRUPT;
    if (profile->parcel.orders == 0)
        return RSC_OK;
    if (profile->parcel.created == RSCI_ABSENT)
        return RSC_ERR_CORRUPT;
    RSCI_TRY(rsci_ledger_check_host(profile->profiler));
    return rsci_buffer_reserve(&profile->response, profile->room_bytes) ? RSC_OK
                                                                        : RSC_ERR_NO_MEMORY;
}

static rsc_status hand_over(rsc_op_profile *made, rsc_op_profile **profile)
{
    rsc_status status = prepare(made);
    if (status == RSC_OK)
        *profile = made;
    else
        rsc_op_profile_destroy(made);
    return status;
}

static rsc_status create(rsc_profiler *profiler, const struct rsc_request *requests, uint32_t count,
                         rsc_event creator, rsc_op_profile **profile)
{
    RSCI_REQUIRE(count == 0 || requests != NULL);
    if (count > MOST_ORDERS)
        return RSCI_FAIL(RSC_ERR_LIMIT, "an operation takes at most %d requests, not %u",
                         MOST_ORDERS, count);
    struct rsci_order orders[MOST_ORDERS];
    const void *payloads[MOST_ORDERS];
    size_t parcel_bytes = sizeof(struct rsci_op_parcel);
    for (uint32_t i = 0; i < count; i++) {
        const void *theirs = (const char *)requests + (size_t)i * requests->size;
        struct rsc_request ours;
        RSCI_TRY(rsci_request_import(profiler, theirs, true, &ours, &orders[i]));
        payloads[i] = ours.payload.data;
        parcel_bytes += sizeof orders[i] + RSCI_ROUND_UP(orders[i].payload_bytes, sizeof(uint64_t));
    }

    rsc_op_profile *made = allocate(profiler, parcel_bytes);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    made->parcel = (struct rsci_op_parcel){rsc_job_time_ns(profiler), creator, count};
    struct rsci_order *order = (void *)(&made->parcel + 1);
    memset(order, 0, parcel_bytes - sizeof made->parcel);
    for (uint32_t i = 0; i < count; i++, order = (struct rsci_order *)rsci_order_after(order)) {
        *order = orders[i];
        if (order->payload_bytes > 0)
            memcpy(order + 1, payloads[i], order->payload_bytes);
    }
    return hand_over(made, profile);
}

rsc_status rsc_op_profile_create(rsc_profiler *profiler, const struct rsc_request *requests,
                                 uint32_t request_count, rsc_event creator,
                                 rsc_op_profile **profile)
{
    RSCI_REQUIRE(profiler != NULL && profile != NULL);
    if (request_count > 0 || traces(profiler))
        return create(profiler, requests, request_count, creator, profile);
    *profile = NULL;
    return RSC_OK;
}

struct rsc_bytes rsc_op_profile_pack(const rsc_op_profile *profile)
{
    return profile ? (struct rsc_bytes){&profile->parcel, profile->parcel_bytes} : RSC_NO_BYTES;
}

rsc_status rsc_op_profile_unpack(rsc_profiler *profiler, struct rsc_bytes packed,
                                 rsc_op_profile **profile)
{
    RSCI_REQUIRE(profiler != NULL && profile != NULL);
    if (packed.size == 0 && !traces(profiler)) {
        *profile = NULL;
        return RSC_OK;
    }
    if (packed.size > 0 && packed.size < sizeof(struct rsci_op_parcel))
        return RSC_ERR_CORRUPT;
    rsc_op_profile *made = allocate(profiler, RSCI_MAX(packed.size, sizeof made->parcel));
    if (!made)
        return RSC_ERR_NO_MEMORY;
    if (packed.size > 0)
        memcpy((char *)made + offsetof(rsc_op_profile, parcel), packed.data, packed.size);
    return hand_over(made, profile);
}

void rsc_op_profile_destroy(rsc_op_profile *profile)
{
    if (!profile)
        return;
    rsci_buffer_fini(&profile->response);
    rsci_buffer_fini(&profile->waits);
    free(profile);
}
