/* Realm's clock, on which its own measurements and Legion's logs are. */
#ifndef ATTACH_CLOCK_H
#define ATTACH_CLOCK_H

#include <rscope/common.h>

/* Once Realm has set its zero. False if the clock is not as we know it. */
bool rsci_realm_clock_init(void);

/* Any thread. Nanoseconds since that zero, which all nodes set together. */
int64_t rsci_realm_now_ns(void);

/* On the wall clock. */
uint64_t rsci_realm_zero_unix_ns(void);

#endif
