#include "base/text.h"

#include <string.h>

#include "base/status.h"

/* Of a sequence with the right bytes after its first. */
static uint32_t code_of(const unsigned char *bytes, size_t length)
{
    uint32_t code = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (bytes[i] & 0x3fU);
    return code;
}

size_t rsci_utf8_length(const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
    }
    uint32_t code = code_of(bytes, length);
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

/* Whether it acts on the text around it. */
static bool is_control(uint32_t code)
{
    static const struct {
        uint32_t first;
        uint32_t last;
    } controls[] = {
        {0x0000, 0x001f}, {0x007f, 0x009f},
        {0x061c, 0x061c}, {0x200e, 0x200f}, /* marks of direction */
        {0x2028, 0x202e},                   /* line and paragraph ends, embeddings and overrides */
        {0x2066, 0x206f},                   /* isolates, and switches of mirroring and digits */
    };
    for (size_t i = 0; i < RSCI_COUNT_OF(controls); i++) {
        if (code >= controls[i].first && code <= controls[i].last)
            return true;
    }
    return false;
}

void rsci_text_make_printable(char *text)
{
    while (*text) {
        size_t length = rsci_utf8_length(text);
        if (length == 0 || is_control(code_of((const unsigned char *)text, length)))
            *text++ = '?';
        else
            text += length;
    }
}

unsigned rsci_text_distance(const char *a, const char *b)
{
    enum {
        LONGEST = 63
    };
    size_t rows = strnlen(a, LONGEST);
    size_t columns = strnlen(b, LONGEST);
    unsigned cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (unsigned)(i + j);
                continue;
            }
            unsigned best = RSCI_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = RSCI_MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = RSCI_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

rsc_status rsci_name_check(const char *what, const char *name)
{
    if (!name || !*name)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "a %s needs a name", what);
    if (strnlen(name, RSC_NAME_BYTES) == RSC_NAME_BYTES)
        return RSCI_FAIL(RSC_ERR_LIMIT, "the %s name '%.24s...' is longer than %d bytes", what,
                         name, RSC_NAME_BYTES - 1);
    return RSC_OK;
}
