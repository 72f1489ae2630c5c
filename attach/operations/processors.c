#include "attach/operations/processors.h"

#include <pthread.h>
#include <stdio.h>

#include "attach/library.h"
#include "attach/operations/operations.h"

enum {
    MOST_PROCESSORS = 1 << 12, /* a handle's last bits are its index on its rank */
};

/* A recorder is stored with release, after the rest. */
static struct processor {
    _Alignas(RSCI_CACHE_LINE) _Atomic(rsc_recorder *) recorder;
    rsc_processor handle;
    pthread_mutex_t lock;
} processors[MOST_PROCESSORS];

static uint32_t processors_end;

/* Machine and ProcessorQuery each hold a pointer. This is large enough to be returned in memory, as
 * a class with a destructor is. */
struct object {
    void *words[4];
};

static struct {
    struct object (*get_machine)(void);
    void (*make_query)(struct object *query, const struct object *machine);
    void (*keep_local)(struct object *query);
    rsc_processor (*first)(const struct object *query);
    rsc_processor (*next)(const struct object *query, rsc_processor after);
    void (*destroy_query)(struct object *query);
    unsigned (*kind_of)(const rsc_processor *processor);
} realm;

bool rsci_processors_init(void)
{
    realm.get_machine = rsci_realm_symbol("_ZN5Realm7Machine11get_machineEv");
    realm.make_query = rsci_realm_symbol("_ZN5Realm7Machine14ProcessorQueryC1ERKS0_");
    realm.keep_local =
        rsci_realm_symbol("_ZN5Realm7Machine14ProcessorQuery19local_address_spaceEv");
    realm.first = rsci_realm_symbol("_ZNK5Realm7Machine14ProcessorQuery5firstEv");
    realm.next = rsci_realm_symbol("_ZNK5Realm7Machine14ProcessorQuery4nextENS_9ProcessorE");
    realm.destroy_query = rsci_realm_symbol("_ZN5Realm7Machine14ProcessorQueryD1Ev");
    realm.kind_of = rsci_realm_symbol("_ZNK5Realm9Processor4kindEv");
    return realm.get_machine && realm.make_query && realm.keep_local && realm.first && realm.next &&
           realm.destroy_query && realm.kind_of;
}

static const char *name_of_kind(unsigned kind)
{
    static const char *const names[] = {[1] = "gpu", [2] = "cpu",    [3] = "utility", [4] = "io",
                                        [6] = "set", [7] = "openmp", [8] = "python"};
    return kind < RSCI_COUNT_OF(names) && names[kind] ? names[kind] : "processor";
}

static void add(rsc_profiler *profiler, rsc_processor processor)
{
    unsigned kind = realm.kind_of(&processor);
    uint32_t index = processor % MOST_PROCESSORS;
    char name[RSC_NAME_BYTES];
    snprintf(name, sizeof name, "%s %u", name_of_kind(kind), index);
    struct rsc_recorder_options options =
        RSC_RECORDER(.role = RSC_ROLE_PROCESSOR, .name = name, .processor = processor);
    rsc_recorder *recorder;
    if (processors[index].handle || rsc_recorder_create(profiler, &options, &recorder) != RSC_OK)
        return;
    processors[index].handle = processor;
    pthread_mutex_init(&processors[index].lock, NULL);
    atomic_store_explicit(&processors[index].recorder, recorder, memory_order_release);
    processors_end = RSCI_MAX(processors_end, index + 1);
}

static void add_all(void)
{
    rsc_profiler *profiler = rsci_operations_at(RSC_LEVEL_OFF);
    if (!profiler)
        return;
    struct object machine = realm.get_machine();
    struct object query;
    realm.make_query(&query, &machine);
    realm.keep_local(&query);
    for (rsc_processor processor = realm.first(&query); processor;
         processor = realm.next(&query, processor))
        add(profiler, processor);
    realm.destroy_query(&query);
}

/* As Realm starts them, or at their first use if it was started in another way. */
static void find_all(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_all);
}

RSCI_HOOK("_ZN5Realm7Runtime5startEv", void, start_runtime, void *runtime)
{
    find_all();
    RSCI_ORIGINAL(start_runtime)(runtime);
}

void rsci_processors_close(void)
{
    for (uint32_t i = 0; i < processors_end; i++) {
        rsc_recorder *recorder = atomic_exchange(&processors[i].recorder, NULL);
        if (recorder)
            rsc_recorder_close(recorder);
    }
}

rsc_recorder *rsci_processor_lock(rsc_processor processor)
{
    find_all();
    struct processor *known = &processors[processor % MOST_PROCESSORS];
    rsc_recorder *recorder = atomic_load_explicit(&known->recorder, memory_order_acquire);
    if (!recorder || known->handle != processor)
        return NULL;
    pthread_mutex_lock(&known->lock);
    return recorder;
}

void rsci_processor_unlock(rsc_processor processor)
{
    pthread_mutex_unlock(&processors[processor % MOST_PROCESSORS].lock);
}
