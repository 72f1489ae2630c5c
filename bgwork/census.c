#include "bgwork/census.h"

#include "base/clock.h"
#include "base/macros.h"
#include "base/thread.h"

#define WHOLE_NS (250 * RSCI_MS)
#define ONE_LOCK_NS (80 * RSCI_MS)
#define RETRY_NS (100 * RSCI_US)

struct rsci_census_taker rsci_census_begin(rsc_census *census)
{
    return (struct rsci_census_taker){census, rsci_monotonic_ns() + WHOLE_NS};
}

bool rsci_census_is_late(const struct rsci_census_taker *taker)
{
    return rsci_monotonic_ns() >= taker->deadline_ns;
}

/* A timed lock would do, but it follows the wall clock or is unknown to ThreadSanitizer. */
bool rsci_census_lock(const struct rsci_census_taker *taker, pthread_mutex_t *lock,
                      const char *part)
{
    int64_t deadline_ns = rsci_monotonic_ns() + ONE_LOCK_NS;
    while (pthread_mutex_trylock(lock) != 0) {
        if (rsci_monotonic_ns() >= deadline_ns || rsci_census_is_late(taker)) {
            rsc_census_add(taker->census, &RSC_ENTRY(.type = RSC_ENTRY_UNREAD, .name = part));
            return false;
        }
        rsci_pause(RETRY_NS);
    }
    return true;
}
