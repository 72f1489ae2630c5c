#include "tools/diagnosis/ratios.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

#define AS_DEFAULT(NAME, name, usual, is_share) usual,
const struct rsci_ratios rsci_default_ratios = {{RSCI_RATIOS(AS_DEFAULT)}};

#define AS_TYPE(NAME, name, usual, is_share) {name, is_share},
static const struct ratio_type {
    const char *name;
    bool is_share;
} types[RSCI_RATIOS_END] = {RSCI_RATIOS(AS_TYPE)};

const char *rsci_ratio_name(enum rsci_ratio ratio)
{
    return types[ratio].name;
}

static bool take_value(const struct ratio_type *type, const char *text, size_t length,
                       double *ratio)
{
    char *end;
    double value = strtod(text, &end);
    bool is_number = end == text + length && strspn(text, "0123456789.") == length;
    if (!is_number || !(type->is_share ? value > 0 && value <= 1 : value >= 1 && isfinite(value)))
        return RSCI_FAIL(false, "the ratio %s needs a number %s, not '%.*s'", type->name,
                         type->is_share ? "above 0 and at most 1" : "of at least 1", (int)length,
                         text);
    *ratio = value;
    return true;
}

static bool take_pair(struct rsci_ratios *ratios, const char *pair, size_t length)
{
    for (enum rsci_ratio ratio = 0; ratio < RSCI_RATIOS_END; ratio++) {
        size_t name = strlen(types[ratio].name);
        if (strncmp(pair, types[ratio].name, name) == 0 && pair[name] == '=')
            return take_value(&types[ratio], pair + name + 1, length - name - 1,
                              &ratios->of[ratio]);
    }
    return RSCI_FAIL(false, "'%.*s' sets no ratio; by default they are" RSCI_DEFAULT_RATIOS_TEXT,
                     (int)length, pair);
}

bool rsci_ratios_parse(struct rsci_ratios *ratios, const char *text)
{
    for (;; text++) {
        size_t length = strcspn(text, ",");
        if (!take_pair(ratios, text, length))
            return false;
        text += length;
        if (!*text)
            return true;
    }
}
