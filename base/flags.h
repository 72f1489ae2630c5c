/* Table-driven flags, from RSCOPE_ARGS and the command line. */
#ifndef BASE_FLAGS_H
#define BASE_FLAGS_H

#include "base/units.h"

struct rsci_flag {
    const char *name;
    const char *value; /* what --help calls its value, as in "-name VALUE" or "-name=VALUE" */
    const char *help;

    /* Either a uint64_t at `offset` in the settings... */
    size_t offset;
    enum rsci_quantity quantity;
    uint64_t bare_unit;
    uint64_t least;
    uint64_t most;
    uint64_t fallback;

    /* ...or a function. If the value is optional it must come after '=', and may be NULL. */
    rsc_status (*parse)(void *settings, const char *value);
    bool value_is_optional;
    /* Optional. Sees the word after a flag that took no value. */
    void (*check_next_word)(const char *word);
};

struct rsci_flag_family {
    /* With "-ll", the family's words are "-ll" alone or before ':' or '='; "-ll:help" is built in.
     */
    const char *stem;
    const struct rsci_flag *flags;
    size_t count;
};

/* Sets the fallbacks, then applies RSCOPE_ARGS and argv, up to a "--". Removes the family's words
 * from argv, which may be NULL, and sets *seen if there were any. */
RSC_CHECKED rsc_status rsci_flags_parse(const struct rsci_flag_family *family, int *argc,
                                        char **argv, void *settings, bool *seen);

#endif
