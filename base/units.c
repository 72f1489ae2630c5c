#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/macros.h"

/* Within a quantity, the largest first. The first spelling is the one that we print. */
static const struct unit {
    enum rsci_quantity quantity;
    uint64_t scale;
    const char *spellings[4];
} units[] = {
    {RSCI_SIZE, 1024 * RSCI_GIB, {"TiB", "T", "TB", "Ti"}},
    {RSCI_SIZE, RSCI_GIB, {"GiB", "G", "GB", "Gi"}},
    {RSCI_SIZE, RSCI_MIB, {"MiB", "M", "MB", "Mi"}},
    {RSCI_SIZE, RSCI_KIB, {"KiB", "K", "KB", "Ki"}},
    {RSCI_SIZE, 1, {"B"}},
    {RSCI_TIME, 3600 * RSCI_SECOND, {"h"}},
    {RSCI_TIME, 60 * RSCI_SECOND, {"min", "m"}},
    {RSCI_TIME, RSCI_SECOND, {"s", "sec"}},
    {RSCI_TIME, RSCI_MS, {"ms", "msec"}},
    {RSCI_TIME, RSCI_US, {"us", "usec", "\u00b5s", "\u03bcs"}},
    {RSCI_TIME, 1, {"ns", "nsec"}},
};

static uint64_t scale_of(enum rsci_quantity quantity, const char *suffix)
{
    for (const struct unit *unit = units; unit < units + RSCI_COUNT_OF(units); unit++) {
        for (size_t i = 0; i < RSCI_COUNT_OF(unit->spellings) && unit->spellings[i]; i++) {
            if (unit->quantity == quantity && strcasecmp(suffix, unit->spellings[i]) == 0)
                return unit->scale;
        }
    }
    return 0;
}

bool rsci_quantity_parse(enum rsci_quantity quantity, const char *text, uint64_t bare_unit,
                         uint64_t *value)
{
    enum {
        MOST_DIGITS = 20
    };
    unsigned __int128 mantissa = 0;
    unsigned __int128 divisor = 1;
    unsigned digits = 0;
    for (bool in_fraction = false; digits <= MOST_DIGITS; text++) {
        if (*text == '.' && !in_fraction && quantity != RSCI_PLAIN) {
            in_fraction = true;
        } else if (*text >= '0' && *text <= '9') {
            mantissa = mantissa * 10 + (unsigned)(*text - '0');
            divisor *= in_fraction ? 10 : 1;
            digits++;
        } else {
            break;
        }
    }
    while (*text == ' ')
        text++;
    uint64_t scale = *text ? scale_of(quantity, text) : mantissa == 0 ? 1 : bare_unit;
    unsigned __int128 result = mantissa * scale / divisor;
    if (digits == 0 || digits > MOST_DIGITS || scale == 0 || result > UINT64_MAX)
        return false;
    *value = (uint64_t)result;
    return true;
}

struct rsci_spelling rsci_quantity_spell(enum rsci_quantity quantity, uint64_t value)
{
    const char *suffix = "";
    for (size_t i = 0; i < RSCI_COUNT_OF(units) && value != 0 && !*suffix; i++) {
        if (units[i].quantity == quantity && value % units[i].scale == 0) {
            value /= units[i].scale;
            suffix = units[i].spellings[0];
        }
    }
    struct rsci_spelling spelling;
    snprintf(spelling.text, sizeof spelling.text, "%" PRIu64 "%s", value, suffix);
    return spelling;
}

struct rsci_spelling rsci_quantity_round(enum rsci_quantity quantity, double value)
{
    static const char *const of_size[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
    static const char *const of_time[] = {"ns", "us", "ms", "s", NULL};
    const char *const *first = quantity == RSCI_SIZE ? of_size : of_time;
    const char *const *unit = first;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= quantity == RSCI_SIZE ? 1024 : 1000;
    int decimals = unit == first || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct rsci_spelling spelling;
    snprintf(spelling.text, sizeof spelling.text, value < 1e6 ? "%.*f %s" : "%.*e %s", decimals,
             value, *unit);
    return spelling;
}
