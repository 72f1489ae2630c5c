#include "tools/view/words.h"

#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* Bins end a little after their slots, and what spills over should not look like activity. */
#define FAINT 0.005

enum {
    FIRST_WIDE_LEAD_BYTE = 0xe3, /* U+3000 and up: CJK, then emoji */
    BAR_HEIGHTS = 8
};

struct rsci_words rsci_words_of(const char *format, ...)
{
    struct rsci_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct rsci_words rsci_duration_words(uint64_t ns)
{
    return rsci_words_of("%s", rsci_quantity_round(RSCI_TIME, (double)ns).text);
}

struct rsci_words rsci_bytes_words(double bytes)
{
    return rsci_words_of("%s", rsci_quantity_round(RSCI_SIZE, bytes).text);
}

struct rsci_words rsci_count_words(uint64_t count)
{
    struct rsci_words digits = rsci_words_of("%" PRIu64, count);
    struct rsci_words words = {0};
    char *out = words.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return words;
}

struct rsci_words rsci_amount_words(uint64_t count, const char *singular)
{
    return rsci_words_of("%s %s%s", rsci_count_words(count).text, singular, count == 1 ? "" : "s");
}

struct rsci_words rsci_share_words(double share)
{
    double percent = 100 * RSCI_MIN(share, 1);
    if (percent > 0 && percent < 0.05)
        return rsci_words_of("<0.1%%");
    if (percent >= 99.5 && percent < 100)
        return rsci_words_of(">99%%");
    return rsci_words_of("%.*f%%", percent > 0 && percent < 9.95, percent);
}

struct rsci_words rsci_moment_words(int64_t job_ns)
{
    long long ms = llround((double)job_ns / RSCI_MS);
    int decimals = ms % 10 ? 3 : ms % 100 ? 2 : ms % 1000 ? 1 : 0;
    return rsci_words_of("%.*f s", decimals, (double)ms / 1000);
}

struct rsci_words rsci_span_words(int64_t start, int64_t end)
{
    return rsci_words_of("from %s to %s", rsci_moment_words(start).text,
                         rsci_moment_words(end).text);
}

struct rsci_words rsci_handle_words(uint64_t handle)
{
    return rsci_words_of("0x%" PRIx64, handle);
}

size_t rsci_columns_of(const char *text, size_t bytes)
{
    size_t columns = 0;
    for (size_t i = 0; i < bytes; i++) {
        unsigned char byte = (unsigned char)text[i];
        columns += byte >= FIRST_WIDE_LEAD_BYTE ? 2 : (byte & 0xc0) != 0x80;
    }
    return columns;
}

struct rsci_words rsci_name_words(const char *name, size_t columns)
{
    struct rsci_words words = rsci_words_of("%s", name);
    rsci_text_make_printable(words.text);
    if (rsci_columns_of(words.text, strlen(words.text)) <= columns)
        return words;
    size_t kept = 0;
    while (rsci_columns_of(words.text, kept + rsci_utf8_length(words.text + kept)) + 3 <= columns)
        kept += rsci_utf8_length(words.text + kept);
    return rsci_words_of("%.*s...", (int)kept, words.text);
}

/* A short run gets several columns a slot. */
static size_t columns_a_slot(const struct rsci_axis *axis)
{
    return RSCI_AXIS_SLOTS / axis->slots;
}

struct rsci_words rsci_strip_words(const struct rsci_curve *curve, const struct rsci_axis *axis,
                                   double full)
{
    static const char *const bars[2][BAR_HEIGHTS + 1] = {
        {" ", "_", ".", ":", "-", "=", "+", "*", "#"},
        {" ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"},
    };
    bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    struct rsci_words words = {0};
    char *out = words.text;
    for (size_t slot = 0; slot < axis->slots; slot++) {
        double rate = rsci_curve_rate(curve, slot);
        size_t height = rate <= FAINT * full ? 0
                        : rate >= full       ? BAR_HEIGHTS
                                             : (size_t)ceil(BAR_HEIGHTS * rate / full);
        for (size_t i = 0; i < columns_a_slot(axis); i++)
            out = stpcpy(out, bars[unicode][height]);
    }
    return words;
}

struct rsci_words rsci_axis_words(const struct rsci_axis *axis)
{
    struct rsci_words start = rsci_moment_words(axis->start);
    int rest = (int)(axis->slots * columns_a_slot(axis)) - (int)strlen(start.text) - 1;
    return rsci_words_of("%s %*s", start.text, rest, rsci_moment_words(axis->end).text);
}
