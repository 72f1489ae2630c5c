/* Realm's active messages, from the send call until UCP is done with them. */
#ifndef ATTACH_UCP_SENDS_H
#define ATTACH_UCP_SENDS_H

#include <ucp/api/ucp.h>

#include <rscope/host.h>

/* UCP's own, which whoever diverts Realm's calls sets first. */
extern __typeof__(&ucp_am_send_nbx) rsci_ucp_send;

/* Takes its place. */
__typeof__(ucp_am_send_nbx) rsci_watched_send;

void rsci_sends_start(void);
void rsci_sends_stop(void);
void rsci_sends_tell_progress(struct rsc_progress *progress);
void rsci_sends_take_census(rsc_census *census);

#endif
