/* Reporting failures. Whoever first knows the cause says it, once. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <rscope/common.h>

#include "base/macros.h"

/* Writes one line to standard error, with control characters made harmless. */
void rsci_warn(const char *format, ...) RSCI_PRINTF(1);

#define RSCI_FAIL(status, ...) (rsci_warn(__VA_ARGS__), (status))

#define RSCI_TRY(call)             \
    do {                           \
        rsc_status tried = (call); \
        if (tried != RSC_OK)       \
            return tried;          \
    } while (0)

/* Refuses a public call whose argument breaks `condition`. */
#define RSCI_REQUIRE(condition)                                                      \
    do {                                                                             \
        if (RSCI_UNLIKELY(!(condition)))                                             \
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s needs %s", __func__, #condition); \
    } while (0)

#endif
