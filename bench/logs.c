/* Where the benchmarks' logs go, and what they lost. */
#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"

/* Relative to the build directory, which is where the benchmarks run. */
#define LOGS "bench/logs"

struct arguments arguments_with(const char *profile)
{
    struct arguments arguments = {1, {(char *)"bench"}};
    if (profile) {
        arguments.words[arguments.count++] = (char *)profile;
        arguments.words[arguments.count++] = (char *)"-prof:dir=" LOGS;
    }
    return arguments;
}

static uint64_t records_lost(void)
{
    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    FILE *output = popen("bin/rscope report --json " LOGS, "r");
    json_t *report = output ? json_loadf(output, 0, NULL) : NULL;
    json_int_t lost = 0;
    if (!output || pclose(output) != 0 ||
        json_unpack(report, "{s:{s:I}}", "audit", "records_lost", &lost) != 0)
        MUST(RSC_ERR_CORRUPT);
    json_decref(report);
    return (uint64_t)lost;
}

uint64_t discard_logs(void)
{
    glob_t logs;
    if (glob(LOGS "/*.rslog", 0, NULL, &logs) != 0)
        return 0;
    uint64_t lost = records_lost();
    for (size_t i = 0; i < logs.gl_pathc; i++)
        unlink(logs.gl_pathv[i]);
    globfree(&logs);
    return lost;
}
