/* The application's messages: order, contents and flow control. */
#include <stdatomic.h>
#include <stdlib.h>

#include "test/programs/scenario/mail.h"
#include "test/programs/scenario/responses.h"

/* Both sides of where each transport turns from short to buffered to rendezvous. */
static const size_t sizes[] = {0,    MIB + 3, 1,        100,  64 * KIB + 1, 8,
                               8191, 8256,    16 * KIB, 4096, 256 * KIB};

enum {
    MIXED = 4 * COUNT_OF(sizes),
    TINY = 3000, /* more than there are credits for */
};

static _Atomic uint32_t handled[MOST_NODES];

static size_t size_of(uint32_t number)
{
    return number < MIXED ? sizes[number % COUNT_OF(sizes)] : 2;
}

static uint8_t byte_of(uint32_t source, uint32_t number, size_t position)
{
    return (uint8_t)(source * 101 + number * 7 + position % 251);
}

static uint8_t *contents(uint32_t number, size_t size)
{
    uint8_t *bytes = malloc(size + 1);
    EXPECT(bytes != NULL, ==, true);
    for (size_t i = 0; i < size; i++)
        bytes[i] = byte_of(me, number, i);
    return bytes;
}

static void check_contents(const struct rsc_rt_message *message, uint32_t number, size_t size)
{
    const uint8_t *bytes = message->payload.data;
    EXPECT(message->payload.size, ==, size);
    EXPECT((uintptr_t)bytes % _Alignof(max_align_t), ==, 0);
    for (size_t i = 0; i < size; i++)
        EXPECT(bytes[i], ==, byte_of(message->source, number, i));
    /* Only now, so that two handlers at once would both claim one number. */
    EXPECT(handled[message->source]++, ==, number);
}

MESSAGE(numbered)
{
    uint32_t number = handled[message->source];
    check_contents(message, number, size_of(number));
}

/* Nobody waits: the shutdown has to deliver them. */
SCENARIO(all_to_all)
{
    for (uint32_t number = 0; number < MIXED + TINY; number++) {
        uint8_t *bytes = contents(number, size_of(number));
        for (uint32_t node = 0; node < nodes; node++)
            OK(rsc_rt_send(rt, node, numbered, (struct rsc_bytes){bytes, size_of(number)}));
        free(bytes);
    }
    shut_down();
    for (uint32_t node = 0; node < nodes; node++)
        EXPECT(handled[node], ==, MIXED + TINY);
}

MESSAGE(largest)
{
    check_contents(message, 0, RSC_RT_MAX_BYTES);
}

SCENARIO(largest_message)
{
    if (me == 0) {
        uint8_t *bytes = contents(0, RSC_RT_MAX_BYTES);
        OK(rsc_rt_send(rt, 1, largest, (struct rsc_bytes){bytes, RSC_RT_MAX_BYTES}));
        free(bytes);
    }
    shut_down();
    EXPECT(handled[0], ==, me == 1);
}

MESSAGE(hop)
{
    uint32_t left = *(const uint32_t *)message->payload.data - 1;
    handled[message->source]++;
    if (left > 0)
        OK(rsc_rt_send(message->rt, (me + 1) % nodes, hop, RSC_BYTES(left)));
}

/* At any moment, all nodes but one have nothing to do. */
SCENARIO(relay_into_shutdown)
{
    const uint32_t laps = 300;
    uint32_t hops = laps * nodes;
    if (me == 0)
        OK(rsc_rt_send(rt, 1, hop, RSC_BYTES(hops)));
    shut_down();
    EXPECT(handled[(me + nodes - 1) % nodes], ==, laps);
}

/* ---- Flow control, from node 0 to a handler on node 1 that is stuck ---- */

enum {
    PARCELS = 200
};
static const char parcel_bytes[KIB];
static _Atomic uint32_t parcels_sent;

MESSAGE(parcel)
{
    await_flag("unstick");
    handled[message->source]++;
}

TASK(send_parcels)
{
    for (; parcels_sent < PARCELS; parcels_sent++)
        OK(rsc_rt_send(task->rt, 1, parcel, RSC_BYTES(parcel_bytes)));
    return 0;
}

MESSAGE(handshake)
{
    (void)message;
}

MESSAGE(occupy_worker)
{
    (void)message;
    raise_flag("occupied");
    await_flag("counted");
}

/* With -ll:credit 16K -ll:bgwork 1. What waits for credit is sent by a worker, so with the sender's
 * only one occupied, the receiver gets just what was in flight. */
SCENARIO(credits)
{
    const uint32_t in_flight = 16;
    /* UCX holds a connection's first long message back for a handshake, which needs a worker.
     * This one may still be in flight below, and with the mail and 15 parcels must leave credit. */
    if (me == 0)
        OK(rsc_rt_send(rt, 1, handshake, (struct rsc_bytes){parcel_bytes, 384}));
    meet();
    meet();
    if (me == 0) {
        for (uint32_t i = 0; i < PARCELS; i++)
            OK(rsc_rt_send(rt, 1, parcel, RSC_BYTES(parcel_bytes)));
        OK(rsc_rt_send(rt, 0, occupy_worker, RSC_NO_BYTES));
        await_flag("occupied");
        raise_flag("unstick");
    } else {
        while (handled[0] < in_flight)
            nap();
        /* A round trip, in which any more would have come. */
        ask(RSC_REQUEST(RSC_MEASURE(RSC_TRAFFIC), .subject = RSC_SUBJECT_NODE, .node = 0,
                        .window = RSC_WINDOW_NEXT, .window_ns = 50 * MS));
        EXPECT(handled[0], ==, in_flight);
        raise_flag("counted");
    }
    shut_down();
    EXPECT(handled[0], ==, me == 1 ? PARCELS : 0);
}

TASK(count_parcels)
{
    (void)task;
    EXPECT(parcels_sent, >=, 60); /* their headers count too */
    EXPECT(parcels_sent, <=, 65);
    raise_flag("unstick");
    return 0;
}

/* With -ll:backlog 64K. The second task gets the processor when the first one blocks. */
SCENARIO(backlog)
{
    if (me == 0) {
        OK(rsc_rt_spawn(rt, cpu_of(0), send_parcels, RSC_NO_BYTES, NULL, NULL));
        OK(rsc_rt_spawn(rt, cpu_of(0), count_parcels, RSC_NO_BYTES, NULL, NULL));
    }
    shut_down();
    EXPECT(handled[0], ==, me == 1 ? PARCELS : 0);
}
