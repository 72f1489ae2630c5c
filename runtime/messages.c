#include "runtime/messages.h"

#include "runtime/barrier/owner.h"
#include "runtime/barrier/replica.h"
#include "runtime/event/user_event.h"
#include "runtime/operation/copy.h"
#include "runtime/profiler_host.h"
#include "runtime/state.h"

struct message_kind {
    const char *name;
    size_t args_bytes;
    rsci_handler handler;
};

#define AS_ASSERTION(NAME, name, arguments, handler) \
    _Static_assert(sizeof(struct arguments) <= RSCI_MAX_ARGS_BYTES, name " fits its header");
RSCI_MESSAGES(AS_ASSERTION)

#define AS_KIND(NAME, name, arguments, handler) {name, sizeof(struct arguments), handler},
static const struct message_kind kinds[] = {RSCI_MESSAGES(AS_KIND)};

rsc_status rsci_messages_register(rsc_rt *rt)
{
    for (const struct message_kind *kind = kinds; kind < kinds + RSCI_COUNT_OF(kinds); kind++) {
        uint32_t number;
        RSCI_TRY(rsci_network_register(rt->network, kind->name, kind->args_bytes, kind->handler, rt,
                                       &number));
    }
    return RSC_OK;
}

void rsci_tell(rsc_rt *rt, struct rsci_send send)
{
    if (rsci_network_send(rt->network, &send) != RSC_OK)
        rsci_network_abort(rt->network, "out of memory for a message");
}

void rsci_tell_news(rsc_rt *rt, uint32_t node, enum rsci_rt_message kind, rsc_event event,
                    uint64_t outcome)
{
    struct rsci_event_news news = {event, outcome};
    rsci_tell(rt, (struct rsci_send){.node = node, .kind = kind, .args = &news});
}
