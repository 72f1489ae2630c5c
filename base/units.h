/* Counts, sizes and times as people write them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <rscope/common.h>

enum rsci_quantity {
    RSCI_PLAIN, /* 12 */
    RSCI_SIZE,  /* 8M, 8MB, 8MiB, 0.5g: all powers of 1,024, as in Realm */
    RSCI_TIME,  /* 100ms, 0.1s, 2min */
};

/* Gives bytes or nanoseconds. A number without a unit counts `bare_unit`s, or is refused if that is
 * 0. Does not depend on the locale. */
bool rsci_quantity_parse(enum rsci_quantity quantity, const char *text, uint64_t bare_unit,
                         uint64_t *value);

struct rsci_spelling {
    char text[32];
};

/* In the largest unit that keeps it exact, so that it parses back to the same value. */
struct rsci_spelling rsci_quantity_spell(enum rsci_quantity quantity, uint64_t value);
/* A size or a time to three figures, in the first unit that keeps it under a thousand. */
struct rsci_spelling rsci_quantity_round(enum rsci_quantity quantity, double value);

#endif
