#include "base/clock.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool has_line = fgets(line, size, file) != NULL;
    fclose(file);
    return has_line;
}

/* The kernel leaves the counter as soon as it sees it jump or differ between cores. */
static bool kernel_trusts_ticks(void)
{
    char name[32];
    return read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", name,
                     sizeof name) &&
           (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0);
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

struct rsci_wall_reading rsci_clock_read_wall(const struct rsci_clock *clock)
{
    struct rsci_wall_reading best = {0};
    int64_t tightest = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t before = rsci_system_time_ns(CLOCK_REALTIME);
        int64_t local = (int64_t)rsci_clock_now(clock);
        int64_t width = rsci_system_time_ns(CLOCK_REALTIME) - before;
        if (width < tightest) {
            tightest = width;
            best = (struct rsci_wall_reading){local, before + width / 2};
        }
    }
    return best;
}

/* How far this process's time namespace sets CLOCK_MONOTONIC ahead of the machine's. */
static bool read_namespace_offset(uint64_t *offset_ns)
{
    static const char label[] = "monotonic";
    struct stat own;
    struct stat children;
    *offset_ns = 0;
    if (stat("/proc/self/ns/time", &own) != 0)
        return errno == ENOENT; /* a kernel without them */
    /* The file tells of the namespace that children would get. */
    char line[128];
    if (stat("/proc/self/ns/time_for_children", &children) != 0 || children.st_ino != own.st_ino ||
        !read_line("/proc/self/timens_offsets", line, sizeof line) ||
        strncmp(line, label, strlen(label)) != 0)
        return false;
    char *rest;
    uint64_t seconds = (uint64_t)strtoll(line + strlen(label), &rest, 10);
    *offset_ns = seconds * RSCI_SECOND + strtoull(rest, NULL, 10);
    return true;
}

struct rsci_clock_source rsci_clock_source(const struct rsci_clock *clock)
{
    /* No namespace shifts the processor's counter. */
    uint64_t offset_ns = 0;
    bool is_machines = rsci_clock_has_ticks(clock) ||
                       (clock->read == read_monotonic && read_namespace_offset(&offset_ns));
    struct rsci_clock_source source = {.ns_per_tick = clock->ns_per_tick,
                                       .zero = clock->zero - offset_ns};
    if (!is_machines ||
        !read_line("/proc/sys/kernel/random/boot_id", source.boot_id, sizeof source.boot_id))
        return (struct rsci_clock_source){0};
    return source;
}

bool rsci_clock_sources_relate(const struct rsci_clock_source *own,
                               const struct rsci_clock_source *other, int64_t *offset_ns,
                               double *drift)
{
    if (!own->boot_id[0] || memcmp(own->boot_id, other->boot_id, sizeof own->boot_id) != 0 ||
        own->ns_per_tick < 0 || other->ns_per_tick < 0 ||
        (own->ns_per_tick == 0) != (other->ns_per_tick == 0))
        return false;
    uint64_t later_by = own->zero - other->zero;
    if (own->ns_per_tick == 0) {
        *offset_ns = (int64_t)later_by;
        *drift = 0;
    } else {
        *offset_ns = rsci_ticks_to_ns(later_by, other->ns_per_tick);
        *drift = (double)(other->ns_per_tick - own->ns_per_tick) / (double)own->ns_per_tick;
    }
    return true;
}

int64_t rsci_steady_clock_read(void *steady)
{
    const struct rsci_steady_clock *clock = steady;
    /* Both only grow, so with a stale one the clock just stands still a little longer. */
    uint64_t added_ns = rsci_counter_get(&clock->added_ns);
    uint64_t checked_ns = rsci_counter_get(&clock->checked_ns);
    uint64_t now = (uint64_t)clock->read(clock->context) + added_ns;
    return (int64_t)RSCI_MAX(now, checked_ns);
}

bool rsci_steady_clock_check(struct rsci_steady_clock *steady)
{
    uint64_t now = (uint64_t)steady->read(steady->context) + rsci_counter_get(&steady->added_ns);
    uint64_t lost_ns = rsci_excess(rsci_counter_get(&steady->checked_ns), now);
    rsci_counter_add(&steady->added_ns, lost_ns);
    rsci_counter_set(&steady->checked_ns, now + lost_ns);
    return lost_ns == 0;
}
