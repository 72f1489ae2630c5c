/* Mergers and user events. Realm takes no request about an event, so each input that has yet to
 * fire gets an alarm, and the one that rings last names the cause. */
#ifndef ATTACH_OPERATIONS_EVENTS_H
#define ATTACH_OPERATIONS_EVENTS_H

#include <rscope/host.h>

/* False if this Realm lacks what they need. */
bool rsci_events_init(void);

/* For an event that Realm sets off some time after `cause`, for the call that returns to `caller`.
 */
void rsci_event_follows(rsc_event event, rsc_event cause, const void *caller);

#endif
