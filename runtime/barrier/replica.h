/* A barrier on a node that waits for it and does not own it. */
#ifndef RUNTIME_BARRIER_REPLICA_H
#define RUNTIME_BARRIER_REPLICA_H

#include "runtime/barrier/broadcast.h"

void rsci_replica_subscribe_locked(rsc_rt *rt, struct rsci_barrier *barrier, uint32_t generation);
void rsci_replica_free_notices_locked(struct rsci_barrier *barrier);

void rsci_barrier_on_notice(void *context, const struct rsci_message *message);
void rsci_barrier_on_ended(void *context, const struct rsci_message *message);

#endif
