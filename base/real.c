#include "base/real.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rsci_real_text rsci_real_text(double value)
{
    struct rsci_real_text real;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    int length = 0;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        length = snprintf(real.text, sizeof real.text, "%.*g", digits, value);
        if (strtod(real.text, NULL) == value)
            break;
    }
    uselocale(before);
    if (plain)
        freelocale(plain);
    if (!strpbrk(real.text, ".e"))
        memcpy(real.text + length, ".0", sizeof ".0");
    return real;
}
