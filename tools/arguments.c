#include "tools/arguments.h"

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

/* The sign is required, since 0.05 might mean either of two things. */
static bool take_share(const char *option, const char *text, double *share)
{
    size_t length = strspn(text, "0123456789.");
    char *end;
    *share = strtod(text, &end) / 100;
    if (length == 0 || end != text + length || strcmp(end, "%") != 0)
        return RSCI_FAIL(false, "%s needs a percentage, such as 5%%, not '%s'", option, text);
    return true;
}

static bool take_path(struct rsci_arguments *arguments, size_t most, const char *path)
{
    if (arguments->path_count == most)
        return RSCI_FAIL(false, "expected %s, and got '%s' too",
                         most == 1   ? "one directory"
                         : most == 2 ? "two directories"
                                     : "fewer directories",
                         path);
    arguments->paths[arguments->path_count++] = path;
    return true;
}

static bool take_option(char ***cursor, struct rsci_syntax syntax, struct rsci_arguments *arguments)
{
    const char *word = **cursor;
    const char *value;
    if ((value = value_of(cursor, "--run")))
        return take_run(arguments, value);
    if (syntax.options & RSCI_OPTION_THRESHOLD && (value = value_of(cursor, "--threshold")))
        return take_share("--threshold", value, &arguments->threshold);
    if (syntax.options & RSCI_OPTION_FINDINGS && (value = value_of(cursor, "--share")))
        return take_share("--share", value, &arguments->least_share);
    if (syntax.options & RSCI_OPTION_FINDINGS && strcmp(word, "--links") == 0)
        arguments->links = true;
    else if (strcmp(word, "--json") == 0)
        arguments->as_json = true;
    else if (rsci_is_help_option(word))
        arguments->wants_help = true;
    else
        return RSCI_FAIL(false, "unknown option '%s'; see 'rscope help'", word);
    return true;
}

bool rsci_arguments_parse(char **words, struct rsci_syntax syntax, struct rsci_arguments *arguments)
{
    size_t runs = syntax.runs;
    size_t most = syntax.options & RSCI_OPTION_MORE_RUNS ? RSCI_MOST_RUNS : runs;
    *arguments = (struct rsci_arguments){.threshold = -1, .least_share = -1};
    for (bool options = true; *words; words++) {
        if (!options || **words != '-') {
            if (!take_path(arguments, most, *words))
                return false;
        } else if (strcmp(*words, "--") == 0) {
            options = false;
        } else if (!take_option(&words, syntax, arguments)) {
            return false;
        }
    }
    size_t named = RSCI_MAX(arguments->path_count, runs);
    if (arguments->run_count > named)
        return RSCI_FAIL(false, "--run %s is one more than there are runs to read",
                         arguments->runs[named]);
    if (arguments->paths[runs - 1] || arguments->wants_help)
        return true;
    if (runs > 1)
        return RSCI_FAIL(false, "name the old run's directory and then the new one's; for the last "
                                "two runs in one directory, name it twice");
    return RSCI_FAIL(false, "name the directory that holds the logs, such as rscope-PROGRAM");
}
