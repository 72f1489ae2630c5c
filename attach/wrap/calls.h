/* What the link option for a static Realm puts into a program, as the library sees it.
 *
 * Note [Wrapped calls]
 * With --wrap, the linker sends each call of a hooked function to a stub, which jumps through a
 * slot to Realm. If the library is loaded, it is offered the slots before main(), and puts its
 * hooks there. So the program needs nothing of ours to run. GNU ld leaves alone the calls within
 * one object file; where we need those, their callers have outer hooks.
 *
 * Programs outlive releases, so neither the struct nor the function ever changes. */
#ifndef ATTACH_WRAP_CALLS_H
#define ATTACH_WRAP_CALLS_H

#include <rscope/common.h>

/* scripts/wrap-option writes an array of these, which a null symbol ends. */
struct rsci_wrapped_call {
    const char *symbol;
    const void *stub;
    void *slot;
};

/* The code from Realm's archive comes first. Then come the inline functions of its headers that the
 * program has too. The linker keeps one copy of each, and both call that. */
RSC_API void rsc_attach_take_calls(struct rsci_wrapped_call *calls, const char *code,
                                   const char *inlines, const char *end);

#endif
