/* Real numbers as text. */
#ifndef BASE_REAL_H
#define BASE_REAL_H

struct rsci_real_text {
    char text[32];
};

/* Of a finite number, as in C whatever the program's locale. It reads back as the same number, and
 * has a point or an exponent, so that it does not pass for an integer. */
struct rsci_real_text rsci_real_text(double value);

#endif
