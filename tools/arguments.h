/* The words that follow a command's name. */
#ifndef TOOLS_ARGUMENTS_H
#define TOOLS_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

#define RSCI_MOST_RUNS 2

struct rsci_arguments {
    const char *paths[RSCI_MOST_RUNS];
    const char *runs[RSCI_MOST_RUNS]; /* the start of each one's id, or NULL for the newest */
    double threshold;                 /* a share; negative if none was given */
    bool as_json;
    bool wants_help;
};

/* For a command that reads this many runs. `words` end with NULL. Says why if it fails. */
bool rsci_arguments_parse(char **words, size_t runs, struct rsci_arguments *arguments);

bool rsci_is_help_option(const char *word);

#endif
