#include "attach/alarm.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

#include "attach/library.h"
#include "base/status.h"

enum {
    REDUCTION_ID = 0x72736370 /* far above those that Legion hands out */
};

typedef void reduce(void *left, size_t left_stride, const void *right, size_t right_stride,
                    size_t count, const void *user_data);

/* Realm's ReductionOpUntyped. */
struct reduction {
    size_t bytes;
    size_t left_bytes, right_bytes, user_bytes;
    void *identity, *user_data;
    reduce *apply_exclusively, *apply, *fold_exclusively, *fold;
    void *for_devices[32]; /* as many as any build has, and more */
};

static struct {
    void (*get_runtime)(void **runtime); /* which returns it in memory */
    bool (*register_reduction)(void **runtime, int id, const struct reduction *reduction);
    bool (*register_everywhere)(void **runtime, rsc_event *done, int id,
                                const struct reduction *reduction);
    struct rsci_realm_barrier (*create_barrier)(unsigned arrivals, int reduction, const void *value,
                                                size_t value_bytes);
    void (*arrive)(const struct rsci_realm_barrier *barrier, unsigned count, rsc_event precondition,
                   const void *value, size_t value_bytes);
} realm;

struct call {
    void (*ring)(const void *note);
    uint64_t note[RSCI_ALARM_NOTE_BYTES / sizeof(uint64_t)];
};

static struct rsci_realm_barrier our_barrier;

bool rsci_alarms_init(void)
{
    realm.get_runtime = rsci_realm_symbol("_ZN5Realm7Runtime11get_runtimeEv");
    realm.register_reduction =
        rsci_realm_symbol("_ZN5Realm7Runtime18register_reductionEiPKNS_18ReductionOpUntypedE");
    realm.register_everywhere = rsci_realm_symbol(
        "_ZN5Realm7Runtime18register_reductionERNS_5EventEiPKNS_18ReductionOpUntypedE");
    realm.create_barrier = rsci_realm_symbol(RSCI_CREATE_BARRIER_SYMBOL);
    realm.arrive = rsci_realm_symbol(RSCI_ARRIVE_SYMBOL);
    return realm.get_runtime && (realm.register_reduction || realm.register_everywhere) &&
           realm.create_barrier && realm.arrive;
}

static void apply(void *left, size_t left_stride, const void *right, size_t right_stride,
                  size_t count, const void *user_data)
{
    (void)left, (void)left_stride, (void)right_stride, (void)count, (void)user_data;
    struct call call;
    memcpy(&call, right, sizeof call);
    call.ring(call.note);
}

/* At the first alarm, since Realm may tell the other ranks of a new reduction. */
static void make_barrier(void)
{
    uint64_t nothing = 0;
    struct reduction reduction = {sizeof reduction, sizeof nothing, sizeof(struct call),
                                  .apply_exclusively = apply, .apply = apply};
    void *runtime;
    rsc_event done = RSC_NO_EVENT;
    realm.get_runtime(&runtime);
    if (realm.register_everywhere
            ? realm.register_everywhere(&runtime, &done, REDUCTION_ID, &reduction)
            : realm.register_reduction(&runtime, REDUCTION_ID, &reduction))
        our_barrier = realm.create_barrier(1, REDUCTION_ID, &nothing, sizeof nothing);
    else
        rsci_warn("barriers and mergers are not measured: the program has the reduction id %d",
                  REDUCTION_ID);
}

void rsci_alarm_set(rsc_event event, void (*ring)(const void *note), struct rsc_bytes note)
{
    struct call call = {.ring = ring};
    assert(note.size <= sizeof call.note);
    memcpy(call.note, note.data, note.size);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_barrier);
    if (our_barrier.event)
        realm.arrive(&our_barrier, 0, event, &call, sizeof call);
}
