/* The ratios by which the rules tell trouble from chance. A user may set each by its name. */
#ifndef TOOLS_DIAGNOSIS_RATIOS_H
#define TOOLS_DIAGNOSIS_RATIOS_H

#include <stdbool.h>

/* Healthy nodes on a crowded machine were measured to differ by up to 1.18 times in their own time,
 * and one of three to be last in up to 60% of the generations. A share is above 0 and at most 1; a
 * multiple, of the other nodes' median, is at least 1. */
#define RSCI_RATIOS(X)                /* NAME, name, default, whether it is a share */       \
    X(WORK, "work", 1.5, false)       /* of time in tasks, to have more work */              \
    X(LAST, "last", 0.8, true)        /* of the generations, to be last by habit */          \
    X(INFLOW, "inflow", 3, false)     /* of messages or bytes, for an incast */              \
    X(HANDLERS, "handlers", 3, false) /* of time in handlers, to be slow without episodes */ \
    X(HOG, "hog", 0.5, true)          /* of a node's worker time, for an item to be a hog */

#define RSCI_AS_RATIO(NAME, name, usual, is_share) RSCI_RATIO_##NAME,
enum rsci_ratio {
    RSCI_RATIOS(RSCI_AS_RATIO) RSCI_RATIOS_END
};

#define RSCI_AS_RATIO_TEXT(NAME, name, usual, is_share) " " name "=" #usual
#define RSCI_DEFAULT_RATIOS_TEXT RSCI_RATIOS(RSCI_AS_RATIO_TEXT)

struct rsci_ratios {
    double of[RSCI_RATIOS_END];
};

extern const struct rsci_ratios rsci_default_ratios;

const char *rsci_ratio_name(enum rsci_ratio ratio);
/* Takes "NAME=VALUE", or several with commas between. Says why if it fails. */
bool rsci_ratios_parse(struct rsci_ratios *ratios, const char *text);

#endif
