/* Small compile-time helpers. */
#ifndef BASE_MACROS_H
#define BASE_MACROS_H

#include <stddef.h>

#define RSCI_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define RSCI_CONTAINER(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define RSCI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RSCI_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RSCI_ROUND_UP(size, unit) (((size) + (unit)-1) / (unit) * (unit))
#define RSCI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RSCI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define RSCI_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Skips the call into the dynamic loader that thread-locals of a shared library otherwise cost. */
#define RSCI_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define RSCI_KIB ((uint64_t)1 << 10)
#define RSCI_MIB ((uint64_t)1 << 20)
#define RSCI_GIB ((uint64_t)1 << 30)
#define RSCI_US ((int64_t)1000)
#define RSCI_MS ((int64_t)1000000)
#define RSCI_SECOND ((int64_t)1000000000)
#define RSCI_CACHE_LINE 64

#endif
