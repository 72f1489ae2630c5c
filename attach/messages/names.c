#include "attach/messages/names.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "attach/messages/table.h"
#include "base/macros.h"
#include "base/status.h"

/* Set while no worker runs. */
static struct {
    rsc_profiler *profiler;
    rsc_kind item;
    uint32_t count;
    struct message_type {
        _Atomic rsc_kind kind;
        rsci_message_watcher watcher;
    } * types;
} names;

rsc_status rsci_message_names_start(rsc_profiler *profiler)
{
    RSCI_TRY(
        rsc_kind_register(profiler, RSC_KIND_WORK, "activemsg handler", RSC_NO_KIND, &names.item));
    names.types = calloc(rsci_handler_table()->count, sizeof *names.types);
    if (!names.types)
        return RSC_ERR_NO_MEMORY;
    names.profiler = profiler;
    names.count = rsci_handler_table()->count;
    return RSC_OK;
}

void rsci_message_names_stop(void)
{
    names.count = 0;
    free(names.types);
    names.types = NULL;
}

bool rsci_message_watch(const char *name, rsci_message_watcher watcher)
{
    bool is_known = false;
    for (uint32_t id = 0; id < names.count; id++) {
        char its_name[RSC_NAME_BYTES];
        rsci_handler_name(rsci_handler_at(rsci_handler_table(), id), its_name);
        if (strcmp(name, its_name) == 0) {
            names.types[id].watcher = watcher;
            is_known = true;
        }
    }
    return is_known;
}

rsci_message_watcher rsci_message_watcher_of(uint32_t id)
{
    return names.types[id].watcher;
}

/* Stands for a name that found no room, so that it is not tried again. */
#define REFUSED RSC_MAX_KINDS

/* Realm may have more types than a node has kinds, so each is registered at its first use. */
static rsc_kind register_kind(uint32_t id)
{
    char name[RSC_NAME_BYTES];
    rsc_kind kind;
    rsci_handler_name(rsci_handler_at(rsci_handler_table(), id), name);
    if (rsc_kind_register(names.profiler, RSC_KIND_MESSAGE, name, names.item, &kind) != RSC_OK)
        kind = REFUSED;
    atomic_store_explicit(&names.types[id].kind, kind, memory_order_release);
    return kind;
}

rsc_kind rsci_message_kind(uint32_t id)
{
    if (id >= names.count)
        return RSC_NO_KIND;
    rsc_kind kind = atomic_load_explicit(&names.types[id].kind, memory_order_acquire);
    if (RSCI_UNLIKELY(!kind))
        kind = register_kind(id);
    return kind == REFUSED ? RSC_NO_KIND : kind;
}
