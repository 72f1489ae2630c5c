/* The words that follow a command's name. */
#ifndef TOOLS_COMMANDS_ARGUMENTS_H
#define TOOLS_COMMANDS_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

#define RSCI_MOST_RUNS 64
#define RSCI_MOST_OPTIONS 8

struct rsci_option {
    const char *name;
    const char *value; /* what the help calls it; NULL if it takes none */
    const char *help;
};

struct rsci_syntax {
    size_t runs;         /* that it reads; if none, it takes its words as they are */
    bool more_runs;      /* it takes further directories, each with its --run */
    const char *operand; /* the name of a word that must follow the directory, or NULL */
    const struct rsci_option *options[RSCI_MOST_OPTIONS]; /* besides --json and --run */
};

struct rsci_arguments {
    const struct rsci_syntax *syntax;
    const char *paths[RSCI_MOST_RUNS];
    size_t path_count;
    const char *runs[RSCI_MOST_RUNS]; /* the start of each one's id, or NULL for the newest */
    size_t run_count;
    const char *operand;
    char **words;
    const char *values[RSCI_MOST_OPTIONS];
    bool as_json;
    bool wants_help;
};

/* `words` end with NULL. Says why if it fails. */
bool rsci_arguments_parse(char **words, const struct rsci_syntax *syntax,
                          struct rsci_arguments *arguments);

/* The option's last value, which may be empty, or NULL if it was not given. */
const char *rsci_argument(const struct rsci_arguments *arguments, const struct rsci_option *option);
/* Reads a percentage as a share, which stays as it is if none was given. Says why if it fails. */
bool rsci_argument_share(const struct rsci_arguments *arguments, const struct rsci_option *option,
                         double *share);

bool rsci_is_help_option(const char *word);

#endif
