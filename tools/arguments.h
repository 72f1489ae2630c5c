/* The words that follow a command's name. */
#ifndef TOOLS_ARGUMENTS_H
#define TOOLS_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

#define RSCI_MOST_RUNS 64

struct rsci_arguments {
    const char *paths[RSCI_MOST_RUNS];
    size_t path_count;
    const char *runs[RSCI_MOST_RUNS]; /* the start of each one's id, or NULL for the newest */
    size_t run_count;
    double threshold; /* these two are shares; negative if none was given */
    double least_share;
    bool links;
    bool as_json;
    bool wants_help;
};

/* Those that only some commands take. */
enum rsci_option {
    RSCI_OPTION_THRESHOLD = 1,
    RSCI_OPTION_FINDINGS = 2,   /* --share and --links */
    RSCI_OPTION_MORE_RUNS = 64, /* further directories, each with its --run */
};

struct rsci_syntax {
    size_t runs; /* that it reads */
    unsigned options;
};

/* `words` end with NULL. Says why if it fails. */
bool rsci_arguments_parse(char **words, struct rsci_syntax syntax,
                          struct rsci_arguments *arguments);

bool rsci_is_help_option(const char *word);

#endif
