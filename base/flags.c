#include "base/flags.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"

#define VARIABLE "RSCOPE_ARGS"

static bool has_stem(const char *word, const char *stem)
{
    size_t length = strlen(stem);
    return strncmp(word, stem, length) == 0 && strchr(":=", word[length]);
}

static bool is_any_flag_of_ours(const char *word)
{
    return has_stem(word, "-prof") || has_stem(word, "-ll");
}

static rsc_status show_help(const struct rsci_flag_family *family)
{
    printf("Flags, on the command line or in " VARIABLE ":\n");
    for (const struct rsci_flag *flag = family->flags; flag < family->flags + family->count;
         flag++) {
        char usage[64];
        snprintf(usage, sizeof usage, flag->value_is_optional ? "%s[=%s]" : "%s %s", flag->name,
                 flag->value);
        printf("  %-26s%s", usage, flag->help);
        if (!flag->parse && flag->least <= flag->fallback && flag->fallback <= flag->most)
            printf(" (default %s)", rsci_quantity_spell(flag->quantity, flag->fallback).text);
        printf("\n");
    }
    fflush(stdout);
    return RSC_HELP_SHOWN;
}

static const struct rsci_flag *find_flag(const struct rsci_flag_family *family, const char *name)
{
    for (size_t i = 0; i < family->count; i++) {
        if (strcmp(name, family->flags[i].name) == 0)
            return &family->flags[i];
    }
    return NULL;
}

/* A name that spells out a flag's abbreviation, or shortens its word, is as near as a typing slip.
 */
static unsigned distance(const struct rsci_flag_family *family, const char *name, const char *flag)
{
    size_t shorter = RSCI_MIN(strlen(name), strlen(flag));
    bool is_start = shorter > strlen(family->stem) + 3 && strncmp(name, flag, shorter) == 0;
    return RSCI_MIN(rsci_text_distance(name, flag), is_start ? 2 : UINT_MAX);
}

/* A name that is not in the table asks for help, or is a mistake. */
static rsc_status help_or_refuse(const struct rsci_flag_family *family, const char *name)
{
    char help[32];
    snprintf(help, sizeof help, "%s:help", family->stem);
    if (strcmp(name, help) == 0)
        return show_help(family);
    const char *nearest = help;
    for (size_t i = 0; i < family->count; i++) {
        if (distance(family, name, family->flags[i].name) <= distance(family, name, nearest))
            nearest = family->flags[i].name;
    }
    return RSCI_FAIL(RSC_ERR_FLAG, "unknown flag %s; the nearest is %s (%s lists them all)", name,
                     nearest, help);
}

static void store(const struct rsci_flag *flag, void *settings, uint64_t number)
{
    memcpy((char *)settings + flag->offset, &number, sizeof number);
}

static rsc_status parse_number(const struct rsci_flag *flag, void *settings, const char *value)
{
    static const char *const expected[] = {
        [RSCI_PLAIN] = "a whole number",
        [RSCI_SIZE] = "a size, such as 8M or 8MiB,",
        [RSCI_TIME] = "a time, such as 100ms or 0.1s,",
    };
    uint64_t number;
    uint64_t bare_unit = flag->quantity == RSCI_PLAIN ? 1 : flag->bare_unit;
    if (!rsci_quantity_parse(flag->quantity, value, bare_unit, &number) || number < flag->least ||
        number > flag->most)
        return RSCI_FAIL(RSC_ERR_FLAG, "%s takes %s from %s to %s, not '%s'", flag->name,
                         expected[flag->quantity],
                         rsci_quantity_spell(flag->quantity, flag->least).text,
                         rsci_quantity_spell(flag->quantity, flag->most).text, value);
    store(flag, settings, number);
    return RSC_OK;
}

/* `next` is the word after the flag, or NULL. */
static rsc_status parse_flag(const struct rsci_flag_family *family, void *settings,
                             const char *word, const char *next, bool *took_next)
{
    const char *equals = strchr(word, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const struct rsci_flag *flag = find_flag(family, name);
    if (!flag)
        return help_or_refuse(family, name);

    const char *value = equals ? equals + 1 : NULL;
    if (!value && !flag->value_is_optional) {
        if (!next || is_any_flag_of_ours(next) || strcmp(next, "--") == 0)
            return RSCI_FAIL(RSC_ERR_FLAG, "%s needs a value: %s %s", name, name, flag->value);
        value = next;
        *took_next = true;
    }
    if (!value && next && flag->check_next_word)
        flag->check_next_word(next);
    return flag->parse ? flag->parse(settings, value) : parse_number(flag, settings, value);
}

static rsc_status parse_words(const struct rsci_flag_family *family, int *count, char **words,
                              void *settings, bool *seen)
{
    int kept = 0;
    bool ended = false;
    for (int i = 0; i < *count; i++) {
        ended |= strcmp(words[i], "--") == 0;
        if (ended || !has_stem(words[i], family->stem)) {
            words[kept++] = words[i];
            continue;
        }
        bool took_next = false;
        const char *next = i + 1 < *count ? words[i + 1] : NULL;
        RSCI_TRY(parse_flag(family, settings, words[i], next, &took_next));
        i += took_next;
        *seen = true;
    }
    *count = kept;
    return RSC_OK;
}

/* Splits in place at white space, with a shell's quotes and backslashes and nothing else of it. */
static rsc_status split_words(char *text, char **words, int *count)
{
    static const char blanks[] = " \t\r\n";
    for (const char *in = text; *(in += strspn(in, blanks));) {
        words[(*count)++] = text;
        char quote = 0;
        for (; *in && (quote || !strchr(blanks, *in)); in++) {
            if (*in == '\\' && quote != '\'' && in[1])
                *text++ = *++in;
            else if (quote ? *in == quote : *in == '"' || *in == '\'')
                quote = (char)(quote ? 0 : *in);
            else
                *text++ = *in;
        }
        if (quote)
            return RSCI_FAIL(RSC_ERR_FLAG, VARIABLE " has a %c that is never closed", quote);
        in += *in != 0;
        *text++ = 0;
    }
    return RSC_OK;
}

/* No program reads the variable, so a word that belongs to no flag can only be a mistake. */
static rsc_status refuse_strays(char **words, int count)
{
    for (int i = 0; i < count; i++) {
        bool may_be_value = i > 0 && is_any_flag_of_ours(words[i - 1]) &&
                            strchr(words[i - 1], ':') && !strchr(words[i - 1], '=');
        if (!may_be_value && !is_any_flag_of_ours(words[i]))
            return RSCI_FAIL(RSC_ERR_FLAG,
                             "'%s' in " VARIABLE " is no -prof, -prof=LEVEL, -prof: or -ll: flag",
                             words[i]);
    }
    return RSC_OK;
}

static rsc_status parse_variable(const struct rsci_flag_family *family, void *settings, bool *seen)
{
    const char *value = getenv(VARIABLE);
    if (!value)
        return RSC_OK;
    char *text = strdup(value);
    char **words = calloc(strlen(value) + 1, sizeof *words);
    int count = 0;
    rsc_status status = text && words ? split_words(text, words, &count) : RSC_ERR_NO_MEMORY;
    if (status == RSC_OK)
        status = refuse_strays(words, count);
    if (status == RSC_OK)
        status = parse_words(family, &count, words, settings, seen);
    free(words);
    free(text);
    return status;
}

/* Works on a copy, so that a bad flag leaves the program's words as they were. */
static rsc_status parse_arguments(const struct rsci_flag_family *family, int *argc, char **argv,
                                  void *settings, bool *seen)
{
    int count = *argc - 1;
    char **words = malloc(count * sizeof *words);
    if (!words)
        return RSC_ERR_NO_MEMORY;
    memcpy(words, argv + 1, count * sizeof *words);
    rsc_status status = parse_words(family, &count, words, settings, seen);
    if (status == RSC_OK && count + 1 < *argc) {
        memcpy(argv + 1, words, count * sizeof *words);
        *argc = count + 1;
        argv[*argc] = NULL;
    }
    free(words);
    return status;
}

rsc_status rsci_flags_parse(const struct rsci_flag_family *family, int *argc, char **argv,
                            void *settings, bool *seen)
{
    for (size_t i = 0; i < family->count; i++) {
        if (!family->flags[i].parse)
            store(&family->flags[i], settings, family->flags[i].fallback);
    }
    RSCI_TRY(parse_variable(family, settings, seen));
    if (!argc || !argv || *argc < 2)
        return RSC_OK;
    return parse_arguments(family, argc, argv, settings, seen);
}
