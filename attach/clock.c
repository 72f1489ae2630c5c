#include "attach/clock.h"

#include <stdlib.h>

#include "attach/library.h"
#include "base/clock.h"

/* Realm reads its clock inline, so only the parts are exported. This is its TimescaleConverter. */
static struct scale {
    uint64_t native_zero;
    uint64_t ns_zero;
    uint64_t ns_per_tick; /* times 2^32 */
} scale;

static uint64_t zero_ns;
static bool uses_ticks;
static uint64_t (*read_system_clock)(void);

bool rsci_realm_clock_init(void)
{
    const struct scale *its_scale = rsci_realm_binding("_ZN5Realm5Clock21native_to_nanosecondsE");
    const uint64_t *its_zero = rsci_realm_binding("_ZN5Realm5Clock9zero_timeE");
    const bool *has_ticks = rsci_realm_binding("_ZN5Realm5Clock15cpu_tsc_enabledE");
    read_system_clock = rsci_realm_symbol("_ZN5Realm5Clock18native_time_slowerEv");
    if (!its_scale || !its_zero || !read_system_clock)
        return false;
    scale = *its_scale;
    zero_ns = *its_zero;
    uses_ticks = has_ticks && *has_ticks;
    /* A wrong reading of those is off by years; a pause of the process is not. */
    int64_t error_ns = rsci_realm_now_ns() - (int64_t)(read_system_clock() - zero_ns);
    return llabs(error_ns) < 60 * RSCI_SECOND;
}

int64_t rsci_realm_now_ns(void)
{
    uint64_t native = RSCI_LIKELY(uses_ticks) ? rsci_clock_ticks() : read_system_clock();
    __int128 ticks = (int64_t)(native - scale.native_zero);
    int64_t ns = (int64_t)((ticks * scale.ns_per_tick + (1U << 31)) >> 32);
    return RSCI_MAX(ns + (int64_t)(scale.ns_zero - zero_ns), 0);
}

uint64_t rsci_realm_zero_unix_ns(void)
{
    return (uint64_t)(rsci_system_time_ns(CLOCK_REALTIME) - rsci_realm_now_ns());
}
