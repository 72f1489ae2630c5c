/* Calls back when an event of Realm's triggers, without a task.
 *
 * Note [Alarms]
 * A no-op task behind the event would do, but Realm aborts at shutdown if a task is still waiting.
 * It does not mind an arrival that is. So an alarm is an arrival of count 0, deferred until the
 * event, at a barrier of our own that never triggers. Its reduction value is the sighting, and the
 * reduction's operator is the callback. */
#ifndef ATTACH_BARRIERS_ALARM_H
#define ATTACH_BARRIERS_ALARM_H

#include <rscope/host.h>

#define RSCI_CREATE_BARRIER_SYMBOL "_ZN5Realm7Barrier14create_barrierEjiPKvm"
#define RSCI_ARRIVE_SYMBOL "_ZNK5Realm7Barrier6arriveEjNS_5EventEPKvm"

/* Realm's Barrier. The event is the barrier's handle plus the generation. */
struct rsci_realm_barrier {
    rsc_event event;
    uint64_t timestamp;
};

/* False if this Realm lacks the means. `ring` runs on any thread, and may not call Realm. */
bool rsci_alarms_init(void (*ring)(struct rsc_sighting sighting));

/* Any thread. It may ring at once. Realm takes the event's poison as it would at any barrier. */
void rsci_alarm_set(rsc_event event, struct rsc_sighting sighting);

#endif
