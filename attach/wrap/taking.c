#include "attach/wrap/taking.h"

#include <string.h>

#include "attach/sighting.h"
#include "attach/wrap/calls.h"
#include "base/status.h"

/* Set before main(). */
static const struct rsci_wrapped_call *taken;
static struct rsci_code realms_code, realms_inlines;

void rsc_attach_take_calls(struct rsci_wrapped_call *calls, const char *code, const char *inlines,
                           const char *end)
{
    if (inlines != code && !rsci_realm_symbol(RSCI_VERSION_SYMBOL)) {
        rsci_sighting_note();
        rsci_warn(
            "not profiling: the program's link hides Realm's symbols, as --exclude-libs does");
        return;
    }
    for (struct rsci_wrapped_call *call = calls; call->symbol; call++) {
        /* A function that this release has inline may be hidden, and its hook lack an original. */
        void *hook = rsci_hook_named(call->symbol);
        if (hook && rsci_realm_symbol(call->symbol))
            call->slot = hook;
    }
    taken = calls;
    realms_code = (struct rsci_code){code, inlines};
    if (inlines != code)
        realms_inlines = (struct rsci_code){inlines, end};
}

struct rsci_code rsci_static_realm_code(void)
{
    return realms_code;
}

struct rsci_code rsci_static_realm_inlines(void)
{
    return realms_inlines;
}

/* The link option is for x86-64, where a call is this byte and a distance from its end. */
static bool is_called(const void *function)
{
    static const int call_opcode = 0xe8;
    int32_t distance;
    const char *end = realms_code.end;
    for (const char *at = realms_code.start; end - at > (ptrdiff_t)sizeof distance; at++) {
        at = memchr(at, call_opcode, (size_t)(end - at) - sizeof distance);
        if (!at)
            break;
        memcpy(&distance, at + 1, sizeof distance);
        if ((const char *)function - (at + 1 + sizeof distance) == distance)
            return true;
    }
    return false;
}

bool rsci_call_is_wrapped(const char *symbol)
{
    for (const struct rsci_wrapped_call *call = taken; call && call->symbol; call++) {
        if (strcmp(call->symbol, symbol) == 0)
            return is_called(call->stub);
    }
    return false;
}
