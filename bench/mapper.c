/* How long examples/mapper takes on four nodes, by its own account. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"

/* The Makefile sets LAUNCHER. */
#define JOB "\"${LAUNCHER:?}\" -n 4 examples/mapper -ll:bgwork 1"
#define BEFORE_THE_TIME "ran once, in "

double measure_mapper(const char *flags)
{
    char text[256];
    snprintf(text, sizeof text, "%s %s", JOB, flags);
    /* NOLINTNEXTLINE(cert-env33-c): the command is made of constants */
    FILE *output = popen(text, "r");
    double seconds = 0;
    while (output && fgets(text, sizeof text, output)) {
        const char *found = strstr(text, BEFORE_THE_TIME);
        if (found)
            seconds = strtod(found + strlen(BEFORE_THE_TIME), NULL);
    }
    bool succeeded = output && pclose(output) == 0 && seconds > 0;
    must(succeeded ? RSC_OK : RSC_ERR_LAUNCHER, JOB);
    return seconds * 1e9;
}
