/* How the examples treat their command lines. */
#ifndef EXAMPLES_USAGE_H
#define EXAMPLES_USAGE_H

#include "examples/must.h"

enum {
    BAD_USAGE = 2
};

/* MUST, for the call that reads the flags. It has already printed the help, or named a bad flag. */
static inline void must_parse(rsc_status status, const char *call)
{
    if (status == RSC_HELP_SHOWN || status == RSC_ERR_FLAG) {
        fflush(stdout);
        _Exit(status == RSC_HELP_SHOWN ? EXIT_SUCCESS : BAD_USAGE);
    }
    must(status, call);
}
#define MUST_PARSE(call) must_parse(call, #call)

/* For a program that takes no arguments but the library's flags. */
static inline bool has_stray_argument(int argc, char **argv)
{
    if (argc > 1)
        fprintf(stderr, "%s: unknown argument '%s'; try -prof:help\n", argv[0], argv[1]);
    return argc > 1;
}

static inline bool parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *count = (uint32_t)value;
    return end != text && *end == 0 && value >= least && value <= most;
}

#endif
