/* Running an example, and reading figures out of what it printed. */
#ifndef TEST_EXAMPLES_OUTPUT_H
#define TEST_EXAMPLES_OUTPUT_H

#include <stdlib.h>
#include <string.h>

#include "test/support/command.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

#define ON_NODES(nodes, ...) RUN(source_path("scripts/on-loopback"), "-n", nodes, __VA_ARGS__)

/* The number that follows the first `words` in the text. */
static inline double number_after(const char *text, const char *words)
{
    ck_assert_contains(text, words);
    const char *start = strstr(text, words) + strlen(words);
    char *end;
    double number = strtod(start, &end);
    ck_assert_msg(end != start, "no number after '%s' in: %.3000s", words, text);
    return number;
}

#endif
