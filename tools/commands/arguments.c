#include "tools/commands/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/status.h"

bool rsci_is_help_option(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* If the word at *cursor is that option, gives its value, which follows a '=' or is the next word.
 */
static const char *value_of(char ***cursor, const char *option)
{
    const char *word = **cursor;
    size_t length = strlen(option);
    if (strncmp(word, option, length) != 0 || (word[length] && word[length] != '='))
        return NULL;
    if (word[length])
        return word + length + 1;
    return (*cursor)[1] ? *++*cursor : "";
}

static bool take_run(struct rsci_arguments *arguments, const char *id)
{
    if (!*id || id[strspn(id, "0123456789abcdefABCDEF")])
        return RSCI_FAIL(false, "--run needs the first hex digits of a run's id, not '%s'", id);
    if (arguments->run_count == RSCI_MOST_RUNS)
        return RSCI_FAIL(false, "--run %s is too many", id);
    arguments->runs[arguments->run_count++] = id;
    return true;
}

const char *rsci_argument(const struct rsci_arguments *arguments, const struct rsci_option *option)
{
    for (size_t i = 0; i < RSCI_MOST_OPTIONS; i++) {
        if (arguments->syntax->options[i] == option)
            return arguments->values[i];
    }
    return NULL;
}

/* The sign is required, since 0.05 might mean either of two things. */
bool rsci_argument_share(const struct rsci_arguments *arguments, const struct rsci_option *option,
                         double *share)
{
    const char *text = rsci_argument(arguments, option);
    if (!text)
        return true;
    size_t length = strspn(text, "0123456789.");
    char *end;
    *share = strtod(text, &end) / 100;
    if (length == 0 || end != text + length || strcmp(end, "%") != 0)
        return RSCI_FAIL(false, "%s needs a percentage, such as 5%%, not '%s'", option->name, text);
    return true;
}

static bool take_word(struct rsci_arguments *arguments, const char *word)
{
    const struct rsci_syntax *syntax = arguments->syntax;
    size_t most = syntax->more_runs ? RSCI_MOST_RUNS : syntax->runs;
    if (arguments->path_count < most)
        arguments->paths[arguments->path_count++] = word;
    else if (syntax->operand && !arguments->operand)
        arguments->operand = word;
    else if (syntax->operand)
        return RSCI_FAIL(false, "expected %s as one word, and got '%s' too", syntax->operand, word);
    else
        return RSCI_FAIL(false, "expected %s, and got '%s' too",
                         most == 1   ? "one directory"
                         : most == 2 ? "two directories"
                                     : "fewer directories",
                         word);
    return true;
}

static bool take_own_option(char ***cursor, struct rsci_arguments *arguments)
{
    const char *word = **cursor;
    for (size_t i = 0; i < RSCI_MOST_OPTIONS && arguments->syntax->options[i]; i++) {
        const struct rsci_option *option = arguments->syntax->options[i];
        const char *value = option->value                     ? value_of(cursor, option->name)
                            : strcmp(word, option->name) == 0 ? ""
                                                              : NULL;
        if (value) {
            arguments->values[i] = value;
            return true;
        }
    }
    return RSCI_FAIL(false, "unknown option '%s'; see 'rscope help'", word);
}

static bool take_option(char ***cursor, struct rsci_arguments *arguments)
{
    const char *word = **cursor;
    const char *run = value_of(cursor, "--run");
    if (run)
        return take_run(arguments, run);
    if (strcmp(word, "--json") == 0)
        arguments->as_json = true;
    else if (rsci_is_help_option(word))
        arguments->wants_help = true;
    else
        return take_own_option(cursor, arguments);
    return true;
}

static bool check_complete(const struct rsci_arguments *arguments)
{
    const struct rsci_syntax *syntax = arguments->syntax;
    size_t named = RSCI_MAX(arguments->path_count, syntax->runs);
    if (arguments->run_count > named)
        return RSCI_FAIL(false, "--run %s is one more than there are runs to read",
                         arguments->runs[named]);
    if (arguments->path_count < syntax->runs && syntax->runs > 1)
        return RSCI_FAIL(false, "name the old run's directory and then the new one's; for the last "
                                "two runs in one directory, name it twice");
    if (arguments->path_count < syntax->runs)
        return RSCI_FAIL(false, "name the directory that holds the logs, such as rscope-PROGRAM");
    if (syntax->operand && !arguments->operand)
        return RSCI_FAIL(false, "give the %s after the directory", syntax->operand);
    return true;
}

bool rsci_arguments_parse(char **words, const struct rsci_syntax *syntax,
                          struct rsci_arguments *arguments)
{
    *arguments = (struct rsci_arguments){.syntax = syntax, .words = words};
    if (syntax->runs == 0) {
        arguments->wants_help = *words && rsci_is_help_option(*words);
        return true;
    }
    for (bool options = true; *words; words++) {
        if (!options || **words != '-') {
            if (!take_word(arguments, *words))
                return false;
        } else if (strcmp(*words, "--") == 0) {
            options = false;
        } else if (!take_option(&words, arguments)) {
            return false;
        }
    }
    return arguments->wants_help || check_complete(arguments);
}
