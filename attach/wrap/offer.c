/* This is linked into the program, with the stubs. See Note [Wrapped calls]. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "attach/wrap/calls.h"

extern struct rsci_wrapped_call rsci_wrapped_calls[];
extern const char rsci_realm_text[], rsci_realm_inlines[], rsci_realm_inlines_end[];

/* The stubs refer to Realm weakly, since no one release has every function. So the linker cannot
 * tell that one which is called is missing. */
static void report_missing(void)
{
    fputs("rscope: this program calls a function of Realm's that was not linked in\n", stderr);
    abort();
}

__attribute__((constructor(101))) static void offer_calls(void)
{
    __typeof__(&rsc_attach_take_calls) take = dlsym(RTLD_DEFAULT, "rsc_attach_take_calls");
    if (take)
        take(rsci_wrapped_calls, rsci_realm_text, rsci_realm_inlines, rsci_realm_inlines_end);
    else
        dlerror(); /* or the program would find ours */
    for (struct rsci_wrapped_call *call = rsci_wrapped_calls; call->symbol; call++) {
        if (!call->slot)
            call->slot = report_missing;
    }
}
