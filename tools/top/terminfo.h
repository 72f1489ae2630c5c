/* What the terminal's description says. It has a file of its own, since term.h makes macros of
 * hundreds of common words. */
#ifndef TOOLS_TOP_TERMINFO_H
#define TOOLS_TOP_TERMINFO_H

#include <stdbool.h>

/* The sequence that undoes what a full-screen program has done. */
struct rsci_farewell {
    char text[256];
};

/* False if the terminal is not known, or cannot move its cursor. */
bool rsci_terminfo_read(struct rsci_farewell *farewell);

#endif
