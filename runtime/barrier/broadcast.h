/* Telling a barrier's subscribers.
 *
 * A new subscription is brought up to date directly. So all who wait for a trigger lack the same
 * generations, and one notice serves them: it goes to a few, each with a share of the others to
 * pass it on to. */
#ifndef RUNTIME_BARRIER_BROADCAST_H
#define RUNTIME_BARRIER_BROADCAST_H

#include "runtime/barrier/barrier.h"

/* Followed by `relays` nodes as uint32_t, and then for each generation a poison byte and its value.
 */
struct rsci_barrier_notice {
    rsc_event first;
    uint32_t generations;
    uint32_t value_bytes;
    int64_t triggered_ns;
    uint64_t relays;
};

/* Generations from `first` on have just triggered. */
void rsci_broadcast_trigger_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t first,
                                   int64_t triggered_ns);
/* The message carries the last generation that triggered, and is followed by those poisoned. */
void rsci_broadcast_end_locked(rsc_rt *rt, const struct rsci_barrier *barrier);

/* Whether another node waits for the next generation. */
bool rsci_broadcast_is_awaited_locked(const struct rsci_barrier *barrier);

void rsci_broadcast_relay(rsc_rt *rt, struct rsci_barrier_notice notice, const uint32_t *nodes,
                          size_t count, struct rsc_bytes generations);

void rsci_barrier_on_subscribe(void *context, const struct rsci_message *message);

#endif
