/* Tells the profiler what this rank sees of barriers. Any thread.
 *
 * Realm says neither when a deferred arrival takes effect nor when a generation triggers, so alarms
 * do. One is only set on a barrier's owner, or where Realm is about to wait for the same event, and
 * so subscribes to nothing new. */
#ifndef ATTACH_BARRIERS_WATCHING_H
#define ATTACH_BARRIERS_WATCHING_H

#include <rscope/host.h>

/* Why barriers cannot be watched on this Realm, or NULL. */
const char *rsci_barriers_check(void);
void rsci_barriers_start(rsc_profiler *profiler);
void rsci_barriers_stop(void);

/* A stamp if barriers are being recorded, or else 0. */
uint64_t rsci_barriers_call(void);

bool rsci_is_barrier(rsc_event event);

/* At every level. */
void rsci_barrier_made(rsc_event event, uint32_t expected_arrivals);

/* The rest only after a stamp, and before Realm acts. A negative `change` is that many arrivals,
 * and a positive one raises the number that is expected. */
void rsci_barrier_adjusted(rsc_event event, int64_t change, rsc_event precondition,
                           rsc_event operation, uint64_t called);
void rsci_barrier_adjusted_by(uint32_t peer, rsc_event event, int64_t change,
                              rsc_event precondition);
void rsci_barrier_subscribed(uint32_t peer, uint64_t barrier, uint32_t generation);
void rsci_barrier_notified(uint64_t barrier, uint32_t generation);

#endif
