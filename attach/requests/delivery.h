/* Responses as Realm's tasks. */
#ifndef ATTACH_REQUESTS_DELIVERY_H
#define ATTACH_REQUESTS_DELIVERY_H

#include <rscope/host.h>

/* Lends the host its operations for rsc_ask(). False if Realm has no spawn that we know. */
bool rsci_delivery_describe(struct rsc_host *host);

/* The call that Realm makes for a response of its own. */
void rsci_delivery_spawn(rsc_processor processor, uint32_t task, int32_t priority,
                         struct rsc_bytes response);

#endif
