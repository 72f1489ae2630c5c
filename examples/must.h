/* In an example, a call that fails ends the program. */
#ifndef EXAMPLES_MUST_H
#define EXAMPLES_MUST_H

#include <stdio.h>
#include <stdlib.h>

#include <rscope/common.h>

static inline void must(rsc_status status, const char *call)
{
    if (status == RSC_OK)
        return;
    fprintf(stderr, "%s: %s\n", call, rsc_status_text(status));
    _Exit(EXIT_FAILURE);
}
#define MUST(call) must(call, #call)

static inline void *must_allocate(size_t count, size_t size)
{
    void *zeroed = calloc(count, size);
    must(zeroed ? RSC_OK : RSC_ERR_NO_MEMORY, "calloc");
    return zeroed;
}

#endif
