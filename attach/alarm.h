/* Calls back when an event of Realm's triggers, without a task.
 *
 * Note [Alarms]
 * A no-op task behind the event would do, but Realm aborts at shutdown if a task is still waiting.
 * It does not mind an arrival that is. So an alarm is an arrival of count 0, deferred until the
 * event, at a barrier of our own that never triggers. Its reduction value is the call to make,
 * and the reduction's operator makes it. */
#ifndef ATTACH_ALARM_H
#define ATTACH_ALARM_H

#include <rscope/host.h>

#define RSCI_CREATE_BARRIER_SYMBOL "_ZN5Realm7Barrier14create_barrierEjiPKvm"
#define RSCI_ARRIVE_SYMBOL "_ZNK5Realm7Barrier6arriveEjNS_5EventEPKvm"

/* Realm's Barrier. The event is the barrier's handle plus the generation. */
struct rsci_realm_barrier {
    rsc_event event;
    uint64_t timestamp;
};

#define RSCI_ALARM_NOTE_BYTES 64

/* False if this Realm lacks the means. */
bool rsci_alarms_init(void);

/* Any thread. `ring` gets a copy of the note, perhaps at once, and may not call Realm. Realm aborts
 * if the event is poisoned, as at any barrier. */
void rsci_alarm_set(rsc_event event, void (*ring)(const void *note), struct rsc_bytes note);

#endif
