/* The task from which a hook was called. */
#ifndef ATTACH_OPERATIONS_CALLER_H
#define ATTACH_OPERATIONS_CALLER_H

#include <rscope/host.h>

/* False if this Realm does not say. */
bool rsci_callers_init(void);

/* Whether a return address is neither Realm's nor ours. */
bool rsci_is_in_program(const void *address);

/* The finish event of the task whose call returns there, or none. */
rsc_event rsci_calling_task(const void *address);
#define RSCI_RETURN_ADDRESS __builtin_return_address(0)

/* Around a function of Realm's that calls a hooked one for the program: with the hook's return
 * address before it, and with NULL after. */
void rsci_caller_pass_on(const void *address);

#endif
