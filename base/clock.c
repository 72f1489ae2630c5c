#include "base/clock.h"

#include <stdio.h>
#include <string.h>

#include "base/thread.h"

#define CALIBRATION_NS (5 * RSCI_MS)

int64_t rsci_system_time_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * RSCI_SECOND + now.tv_nsec;
}

static int64_t read_monotonic(void *context)
{
    (void)context;
    return rsci_monotonic_ns();
}

/* The kernel leaves the counter as soon as it sees it jump or differ between cores. */
static bool kernel_trusts_ticks(void)
{
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    char name[32];
    bool trusted = fgets(name, sizeof name, file) &&
                   (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
    fclose(file);
    return trusted;
}

struct reading {
    uint64_t ticks;
    int64_t ns;
};

/* Both clocks at one moment: the tightest of several tries, since any one may be interrupted. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < 64; i++) {
        uint64_t before = rsci_clock_ticks();
        int64_t ns = rsci_monotonic_ns();
        uint64_t width = rsci_clock_ticks() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

void rsci_clock_init(struct rsci_clock *clock, int64_t (*read)(void *context), void *context)
{
    *clock = (struct rsci_clock){.read = read ? read : read_monotonic, .context = context};
    clock->zero = (uint64_t)clock->read(context) - 1;
    if (read || !kernel_trusts_ticks())
        return;
    struct reading first = read_both();
    struct reading second = first;
    while (second.ns - first.ns < CALIBRATION_NS) {
        rsci_pause(CALIBRATION_NS);
        second = read_both();
    }
    unsigned __int128 scaled_ns = (unsigned __int128)(second.ns - first.ns)
                                  << (64 - RSCI_TICK_SHIFT);
    unsigned __int128 ns_per_tick = scaled_ns / RSCI_MAX(second.ticks - first.ticks, 1);
    if (ns_per_tick <= INT64_MAX)
        *clock = (struct rsci_clock){.ns_per_tick = (int64_t)ns_per_tick, .zero = second.ticks};
}
