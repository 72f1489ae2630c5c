/* Mergers and user events. Realm takes no request about an event, so a probe task waits for each
 * input that has yet to fire, and the one that became ready last names the cause. */
#ifndef ATTACH_OPERATIONS_EVENTS_H
#define ATTACH_OPERATIONS_EVENTS_H

#include <rscope/host.h>

#include "attach/operations/response.h"

/* False if this Realm lacks what they need. */
bool rsci_events_init(void);

/* For an event that Realm sets off some time after `cause`, for the call that returns to `caller`.
 */
void rsci_event_follows(rsc_event event, rsc_event cause, const void *caller);

/* A probe task's response. */
void rsci_take_input(const struct rsci_response *response);

#endif
