/* Which rank each of Realm's UCP endpoints leads to. */
#ifndef ATTACH_UCP_ENDPOINTS_H
#define ATTACH_UCP_ENDPOINTS_H

#include <rscope/common.h>

#define RSCI_NO_RANK UINT32_MAX

/* On the thread that starts Realm, as it makes each. */
void rsci_endpoint_note(const void *worker, const void *peer_address, const void *endpoint);
bool rsci_endpoints_exist(void);

/* Once all are made. False if that was not done in the way that we know. */
bool rsci_endpoints_assign(uint32_t rank, uint32_t ranks);

/* After that, any thread. */
uint32_t rsci_endpoint_rank(const void *endpoint);

#endif
